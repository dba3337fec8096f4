#include "compiler/frontend/entry_stages.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "compiler/frontend/kernels.h"
#include "compiler/lowering/annotations.h"
#include "compiler/lowering/hidden_kernels.h"
#include "compiler/lowering/printf.h"
#include "compiler/lowering/variables.h"
#include "compiler/support/build_error.h"
#include "protocol/kernel_abi.h"

namespace heddle::compiler {
namespace {

void keepOnly(const std::string& name, protocol::ExecutableT& executable) {
  std::erase_if(executable.kernels, [&](const auto& kernel) { return kernel->name != name; });
  if (executable.kernels.empty()) throw BuildError("the program has no kernel '" + name + "'");
}

void checkSubGroupSize(const protocol::KernelT& kernel, unsigned warpSize) {
  const std::vector<unsigned> sizes =
      warpSize != 0 ? std::vector{warpSize}
                    : std::vector<unsigned>(protocol::kCpuSubGroupSizes.begin(),
                                            protocol::kCpuSubGroupSizes.end());
  const unsigned required = kernel.required_sub_group_size;
  if (required == 0 || llvm::is_contained(sizes, required)) return;
  throw BuildError(fmt::format("kernel {} requires sub-groups of {}, and the device has {}",
                               kernel.name, required, fmt::join(sizes, ", ")));
}

}  // namespace

void findKernels(llvm::Module& program, const protocol::RequestT& request,
                 protocol::ExecutableT& executable) {
  dropAnnotations(program);
  lowerPrintf(program);
  makeHiddenKernels(program);
  executable.kernels = describeKernels(program);
  if (request.variant) keepOnly(request.variant->kernel, executable);

  if (request.constant_memory_size != 0) checkConstantsFit(program, request.constant_memory_size);
  for (const auto& kernel : executable.kernels) {
    checkSubGroupSize(*kernel, request.warp_size);
  }
}

}  // namespace heddle::compiler
