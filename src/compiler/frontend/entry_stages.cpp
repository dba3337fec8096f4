#include "compiler/frontend/entry_stages.h"

#include <fmt/format.h>

#include "compiler/frontend/kernels.h"
#include "compiler/lowering/annotations.h"
#include "compiler/lowering/hidden_kernels.h"
#include "compiler/lowering/printf.h"
#include "compiler/lowering/variables.h"
#include "compiler/support/build_error.h"

namespace heddle::compiler {
namespace {

void keepOnly(const std::string& name, protocol::ExecutableT& executable) {
  std::erase_if(executable.kernels, [&](const auto& kernel) { return kernel->name != name; });
  if (executable.kernels.empty()) throw BuildError("the program has no kernel '" + name + "'");
}

void checkFitsWarps(const protocol::KernelT& kernel, unsigned warpSize) {
  const unsigned required = kernel.required_sub_group_size;
  if (required == 0 || required == warpSize) return;
  throw BuildError(fmt::format("kernel {} requires sub-groups of {}, and the device has {}",
                               kernel.name, required, warpSize));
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
    if (request.warp_size != 0) checkFitsWarps(*kernel, request.warp_size);
  }
}

}  // namespace heddle::compiler
