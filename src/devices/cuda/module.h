// PTX that the driver has translated and loaded.
#pragma once

#include "devices/cuda/gpu.h"
#include "protocol/executable_generated.h"

namespace heddle::cuda {

struct EntryPoint {
  const protocol::KernelT* description = nullptr;
  CudaFunction* function = nullptr;
  // Its registers may allow fewer threads than the device does.
  std::size_t maxBlockSize = 0;
};

class Module {
 public:
  // Throws CL_BUILD_PROGRAM_FAILURE with the driver's log.
  Module(Gpu& gpu, const std::string& ptx);
  Module(const Module&) = delete;
  ~Module();

  EntryPoint entryPointOf(const protocol::KernelT& kernel) const;
  std::byte* addressOf(const std::string& variable) const;

 private:
  Gpu& gpu_;
  CudaModule* handle_ = nullptr;
};

}  // namespace heddle::cuda
