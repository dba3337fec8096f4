// A program's native code, loaded, with its own instance of the program-scope variables.
#pragma once

#include <deque>
#include <memory>

#include "devices/cpu/kernel_code.h"
#include "protocol/binary_generated.h"
#include "protocol/messages_generated.h"
#include "runtime/device.h"
#include "runtime/executable.h"

namespace heddle::cpu {

class CpuExecutable final : public runtime::Executable,
                            public std::enable_shared_from_this<CpuExecutable> {
 public:
  // The binary's native code must be for this device.
  CpuExecutable(std::shared_ptr<const protocol::BinaryT> binary, runtime::Device& device);

  const runtime::Device& device() const { return *device_; }
  // The blocks that kernels enqueue, by their numbers.
  std::deque<CpuKernelCode>& blocks() { return blocks_; }

  std::vector<std::string> kernelNames() const override;
  runtime::KernelCode* findKernel(std::string_view name) override;
  std::uint64_t variablesSize() const override { return description_.variables_size; }
  Variable findVariable(std::string_view name) const override;

  // Throws if the compiler fails.
  std::unique_ptr<Variant> compileVariant(const CpuKernelCode& kernel, const LaunchFacts& facts,
                                          bool isCandidate = false) const;

 private:
  std::unique_ptr<LoadedCode> load(protocol::ExecutableT& executable) const;

  void restoreHistories();

  std::shared_ptr<const protocol::BinaryT> binary_;
  runtime::Ref<runtime::Device> device_;
  protocol::ExecutableT description_;
  std::unique_ptr<LoadedCode> code_;
  std::deque<CpuKernelCode> kernels_;
  std::deque<CpuKernelCode> blocks_;
};

}  // namespace heddle::cpu
