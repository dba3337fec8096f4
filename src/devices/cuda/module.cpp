#include "devices/cuda/module.h"

#include "devices/cuda/exit_gate.h"
#include "protocol/nvptx_abi.h"
#include "runtime/error.h"
#include "runtime/floating_point.h"

namespace heddle::cuda {

Module::Module(Gpu& gpu, const std::string& ptx) : gpu_(gpu) {
  const auto pass = passExitGate();
  const Gpu::Current current(gpu);
  const runtime::DefaultFloatingPoint mode;
  std::string log(4096, '\0');
  const std::array options{JitOption::ErrorLog, JitOption::ErrorLogSize};
  std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size() - 1)};
  const Result result = cuModuleLoadDataEx.attempt(&handle_, ptx.c_str(), options.size(),
                                                   options.data(), values.data());
  runtime::require(result == Result::Success || log.front() == 0, CL_BUILD_PROGRAM_FAILURE,
                   "NVIDIA's driver refuses the code: {}", log.c_str());
  check(result, "cuModuleLoadDataEx");
  closeGateAtExit();
}

Module::~Module() {
  gpu_.releaseQuietly([&] {
    const auto pass = passExitGate();
    cuModuleUnload(handle_);
  });
}

EntryPoint Module::entryPointOf(const protocol::KernelT& kernel) const {
  const auto pass = passExitGate();
  const Gpu::Current current(gpu_);
  CudaFunction* function = nullptr;
  int maxBlockSize = 0;
  cuModuleGetFunction(&function, handle_, kernel.symbol.c_str());
  cuFuncGetAttribute(&maxBlockSize, FunctionAttribute::MaxBlockSize, function);
  // Each local argument is padded, and the device's limit leaves room for that.
  cuFuncSetAttribute(function, FunctionAttribute::MaxDynamicSharedSize,
                     kHeddleLocalMemorySize + (3 << 10));
  return {&kernel, function, static_cast<std::size_t>(maxBlockSize)};
}

std::byte* Module::addressOf(const std::string& variable) const {
  const auto pass = passExitGate();
  const Gpu::Current current(gpu_);
  std::byte* address = nullptr;
  cuModuleGetGlobal(&address, nullptr, handle_, variable.c_str());
  return address;
}

}  // namespace heddle::cuda
