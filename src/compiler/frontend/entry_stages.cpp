#include "compiler/frontend/entry_stages.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "compiler/frontend/kernels.h"
#include "compiler/frontend/mixed_pointers.h"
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

// A launch aligns local memory to kMemoryAlignment, and a type may ask for more.
void alignLocalArguments(llvm::Function& kernel, protocol::KernelT& description) {
  for (auto [parameter, argument] : llvm::zip_equal(kernel.args(), description.arguments)) {
    const std::uint64_t alignment = parameter.getParamAlign().valueOrOne().value();
    if (argument->kind != protocol::ArgumentKind::Local || alignment <= protocol::kMemoryAlignment)
      continue;
    argument->slack = alignment - protocol::kMemoryAlignment;
    parameter.removeAttr(llvm::Attribute::Alignment);

    const auto uses = llvm::to_vector(llvm::make_pointer_range(parameter.uses()));
    llvm::IRBuilder<> builder(kernel.getContext());
    builder.SetInsertPointPastAllocas(&kernel);
    llvm::Value* address = builder.CreatePtrToInt(&parameter, builder.getInt64Ty());
    llvm::Value* aligned = builder.CreatePtrAdd(
        &parameter, builder.CreateAnd(builder.CreateNeg(address), alignment - 1));
    for (llvm::Use* use : uses) {
      use->set(aligned);
    }
  }
}

}  // namespace

void findKernels(llvm::Module& program, const protocol::RequestT& request,
                 protocol::ExecutableT& executable) {
  dropAnnotations(program);
  makeResultsGeneric(program);
  lowerPrintf(program);
  makeHiddenKernels(program);
  executable.kernels = describeKernels(program);
  if (request.variant) keepOnly(request.variant->kernel, executable);

  if (request.constant_memory_size != 0) checkConstantsFit(program, request.constant_memory_size);
  for (const auto& kernel : executable.kernels) {
    checkSubGroupSize(*kernel, request.warp_size);
    alignLocalArguments(*program.getFunction(kernel->name), *kernel);
  }
}

}  // namespace heddle::compiler
