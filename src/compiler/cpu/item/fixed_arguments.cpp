#include "compiler/cpu/item/fixed_arguments.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "compiler/support/address_space.h"
#include "compiler/support/budgets.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

struct Member {
  LoadInst* load;
  unsigned argument;
  std::uint64_t offset;
  std::uint64_t size;
};

// Among the item's arguments only a by-value struct is a private pointer.
SmallVector<Member> loadedMembers(Function& item) {
  const DataLayout& layout = item.getDataLayout();
  SmallVector<Member> members;
  for (Instruction& instruction : instructions(item)) {
    auto* load = dyn_cast<LoadInst>(&instruction);
    if (load == nullptr || !load->isSimple() || !load->getType()->isIntegerTy()) continue;

    APInt offset(64, 0);
    const auto* whole = dyn_cast<Argument>(
        load->getPointerOperand()->stripAndAccumulateConstantOffsets(layout, offset, true));
    const std::uint64_t size = layout.getTypeStoreSize(load->getType());
    if (whole != nullptr && whole->getArgNo() >= kFirstArgument &&
        whole->getType()->getPointerAddressSpace() == kPrivateSpace && offset.isIntN(32) &&
        offset.getZExtValue() + size <= whole->getDereferenceableBytes())
      members.push_back({load, whole->getArgNo() - kFirstArgument, offset.getZExtValue(), size});
  }
  return members;
}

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

}  // namespace

void findFixableArguments(const Function& kernel, protocol::KernelT& description) {
  for (const Argument& argument : kernel.args()) {
    const protocol::ArgumentT& declared = *description.arguments[argument.getArgNo()];
    const bool isHandle = declared.kind == protocol::ArgumentKind::Image ||
                          declared.kind == protocol::ArgumentKind::Sampler;
    if (isHandle ? !argument.use_empty() : isWorthSpecializing(argument))
      addFixable(description, argument.getArgNo(), 0, declared.size);
  }
}

void findFixableMembers(const WorkItem& item, protocol::KernelT& description) {
  for (const auto& [load, argument, offset, size] : loadedMembers(*item.function)) {
    if (description.fixable.size() < kMaxFixedMembers && isWorthSpecializing(*load))
      addFixable(description, argument, offset, size);
  }
}

Constant* fixedValue(const Argument& argument, const protocol::VariantT& variant) {
  if (!argument.getType()->isIntegerTy()) return nullptr;
  return fixedBytes(variant, argument.getArgNo(), 0, argument.getType(),
                    argument.getParent()->getDataLayout());
}

bool fixMembers(const WorkItem& item, const protocol::VariantT& variant) {
  bool hasFixed = false;
  for (const auto& [load, argument, offset, size] : loadedMembers(*item.function)) {
    Constant* value = fixedBytes(variant, argument, offset, load->getType(), load->getDataLayout());
    if (value == nullptr) continue;
    load->replaceAllUsesWith(value);
    load->eraseFromParent();
    hasFixed = true;
  }
  return hasFixed;
}

}  // namespace heddle::compiler
