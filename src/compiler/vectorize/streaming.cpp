#include "compiler/vectorize/streaming.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "compiler/backend/target.h"
#include "compiler/lowering/address_space.h"
#include "compiler/vectorize/shape_analysis.h"

namespace heddle::compiler {

using namespace llvm;

bool markStreamingStores(Function& item, const WorkItem& facts, const PassPlan& plan) {
  if (!facts.globalSize || facts.positions != Positions::Global || plan.order[0] != 0) return false;
  const ControlFlow flow(item);
  if (!flow.loops().empty()) return false;
  const ShapeAnalysis shapes(item, flow, plan.layout, parameterShapes(facts, plan));

  struct Use {
    std::int64_t bytesPerItem = 0;
    bool isOnlyFilled = true;
    SmallVector<Instruction*> stores;
  };
  SmallMapVector<const Value*, Use, 4> buffers;
  for (Instruction& access : instructions(item)) {
    const Value* pointer = getLoadStorePointerOperand(&access);
    if (pointer == nullptr || pointer->getType()->getPointerAddressSpace() != kGlobalSpace)
      continue;

    const Shape shape = shapes.of(pointer);
    Use& use = buffers[getUnderlyingObject(pointer)];
    use.bytesPerItem = std::max(use.bytesPerItem, std::min<std::int64_t>(shape.offset(1), 64));
    use.isOnlyFilled &=
        isa<StoreInst>(access) && shape.isAffine() && shapes.isConvergent(access.getParent());
    use.stores.push_back(&access);
  }

  std::uint64_t bytesPerItem = 0;
  for (const auto& [buffer, use] : buffers) {
    bytesPerItem += use.bytesPerItem;
  }
  const auto [width, height, depth] = *facts.globalSize;
  if (bytesPerItem * width * height * depth < Target::cacheBytes() * 3 / 2) return false;

  LLVMContext& context = item.getContext();
  MDNode* mark =
      MDNode::get(context, ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), 1)));
  bool found = false;
  for (const auto& [buffer, use] : buffers) {
    const auto* argument = dyn_cast<Argument>(buffer);
    if (!use.isOnlyFilled || argument == nullptr || !argument->hasNoAliasAttr()) continue;
    for (Instruction* store : use.stores) {
      store->setMetadata(LLVMContext::MD_nontemporal, mark);
    }
    found = true;
  }
  return found;
}

}  // namespace heddle::compiler
