#include "compiler/cpu/item/fixed_members.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "compiler/lowering/fixed_arguments.h"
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

}  // namespace

void findFixableMembers(const WorkItem& item, protocol::KernelT& description) {
  for (const auto& [load, argument, offset, size] : loadedMembers(*item.function)) {
    if (description.fixable.size() < kMaxFixedMembers && isWorthSpecializing(*load))
      addFixable(description, argument, offset, size);
  }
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
