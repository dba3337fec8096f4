#include "compiler/lowering/fixed_arguments.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Constants.h>

#include "compiler/lowering/survey.h"

namespace heddle::compiler {

using namespace llvm;

void addFixable(protocol::KernelT& description, unsigned argument, unsigned offset, unsigned size) {
  const auto overlaps = [&](const auto& other) {
    return other->argument == argument && other->offset < offset + size &&
           offset < other->offset + other->size;
  };
  if (any_of(description.fixable, overlaps)) return;

  auto& fixable = *description.fixable.emplace_back(std::make_unique<protocol::FixableT>());
  fixable.argument = argument;
  fixable.offset = offset;
  fixable.size = size;
}

Constant* fixedBytes(const protocol::VariantT& variant, unsigned argument, std::uint64_t offset,
                     Type* type, const DataLayout& layout) {
  for (const auto& fixed : variant.fixed_arguments) {
    if (fixed->index != argument || fixed->offset != offset ||
        fixed->value.size() < layout.getTypeStoreSize(type))
      continue;
    return ConstantFoldLoadFromConst(ConstantDataArray::get(type->getContext(), fixed->value), type,
                                     layout);
  }
  return nullptr;
}

void findFixableArguments(const Function& kernel, protocol::KernelT& description) {
  for (const Argument& argument : kernel.args()) {
    const protocol::ArgumentT& declared = *description.arguments[argument.getArgNo()];
    const bool isHandle = declared.kind == protocol::ArgumentKind::Image ||
                          declared.kind == protocol::ArgumentKind::Sampler;
    if (isHandle ? !argument.use_empty() : isWorthSpecializing(argument))
      addFixable(description, argument.getArgNo(), 0, declared.size);
  }
}

Constant* fixedValue(const Argument& argument, const protocol::VariantT& variant) {
  if (!argument.getType()->isIntegerTy()) return nullptr;
  return fixedBytes(variant, argument.getArgNo(), 0, argument.getType(),
                    argument.getParent()->getDataLayout());
}

}  // namespace heddle::compiler
