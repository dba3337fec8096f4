#include "compiler/nvptx/synchronization.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/Module.h>

#include "compiler/support/address_space.h"
#include "compiler/support/primitives.h"
#include "protocol/nvptx_abi.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

Value* activeLanes(IRBuilder<>& builder) {
  return builder.CreateIntrinsic(Intrinsic::nvvm_activemask, {});
}

// The hardware moves 32 bits at a time.
Value* shuffle(IRBuilder<>& builder, Value* value, Value* lane) {
  Type* bits = builder.getIntNTy(value->getType()->getPrimitiveSizeInBits());
  Value* whole = builder.CreateZExt(builder.CreateBitCast(value, bits), builder.getInt64Ty());
  Value* lanes = activeLanes(builder);
  Value* result = builder.getInt64(0);
  for (unsigned shift = 0; shift < bits->getIntegerBitWidth(); shift += 32) {
    Value* word = builder.CreateTrunc(builder.CreateLShr(whole, shift), builder.getInt32Ty());
    word = builder.CreateIntrinsic(Intrinsic::nvvm_shfl_sync_idx_i32,
                                   {lanes, word, lane, builder.getInt32(kHeddleWarpSize - 1)});
    result = builder.CreateOr(
        builder.CreateShl(builder.CreateZExt(word, builder.getInt64Ty()), shift), result);
  }
  return builder.CreateBitCast(builder.CreateTrunc(result, bits), value->getType());
}

// Returns what replaces the call, or null if it stays.
Value* lowerPrimitive(Instruction& call) {
  IRBuilder<> builder(&call);
  switch (primitiveOf(call)) {
      // The aligned form would need a warp's threads to come together.
    case Primitive::Barrier:
      return builder.CreateIntrinsic(Intrinsic::nvvm_barrier_cta_sync_all, {builder.getInt32(0)});
    case Primitive::LineUp:
      return builder.CreateIntrinsic(Intrinsic::nvvm_bar_warp_sync, {builder.getInt32(UINT32_MAX)});
    case Primitive::Retry: return builder.CreateIntrinsic(Intrinsic::donothing, {});
    case Primitive::Ballot: {
      Value* lanes = activeLanes(builder);
      if (Value* vote = builder.CreateIsNotNull(call.getOperand(0)); vote != builder.getTrue())
        lanes = builder.CreateIntrinsic(Intrinsic::nvvm_vote_ballot_sync, {lanes, vote});
      return builder.CreateZExt(lanes, call.getType());
    }
    case Primitive::Shuffle: return shuffle(builder, call.getOperand(0), call.getOperand(1));
    default: return nullptr;
  }
}

// No device shares atomics with the host, so the device is the widest scope.
SyncScope::ID scopeOf(const Instruction& instruction, const Value* address) {
  LLVMContext& context = instruction.getContext();
  const bool isLocal =
      address != nullptr && address->getType()->getPointerAddressSpace() == kLocalSpace;
  return context.getOrInsertSyncScopeID(isLocal ? "block" : "device");
}

// LLVM writes an update without its order, so that becomes a fence on either side.
void fenceUpdate(AtomicRMWInst& update) {
  const AtomicOrdering order = update.getOrdering();
  const auto fence = [&](Instruction* place, AtomicOrdering strength) {
    IRBuilder<>(place).CreateFence(strength, update.getSyncScopeID());
  };
  if (isReleaseOrStronger(order))
    fence(&update,
          order == AtomicOrdering::SequentiallyConsistent ? order : AtomicOrdering::AcquireRelease);
  if (isAcquireOrStronger(order)) fence(update.getNextNode(), AtomicOrdering::AcquireRelease);
  update.setOrdering(AtomicOrdering::Monotonic);
}

void lowerAtomic(Instruction& atomic) {
  // This is how the built-ins order the lanes of a sub-group.
  if (isa<FenceInst>(atomic) && getAtomicSyncScopeID(&atomic) == SyncScope::SingleThread) {
    IRBuilder<> builder(&atomic);
    builder.CreateIntrinsic(Intrinsic::nvvm_bar_warp_sync, {activeLanes(builder)});
    atomic.eraseFromParent();
    return;
  }

  const Value* address =
      isa<FenceInst>(atomic) ? nullptr : atomic.getOperand(isa<StoreInst>(atomic) ? 1 : 0);
  setAtomicSyncScopeID(&atomic, scopeOf(atomic, address));
  if (auto* update = dyn_cast<AtomicRMWInst>(&atomic)) fenceUpdate(*update);
}

}  // namespace

void lowerSynchronization(Function& entry) {
  for (Instruction* instruction : to_vector(make_pointer_range(instructions(entry)))) {
    if (instruction->isAtomic()) {
      lowerAtomic(*instruction);
    } else if (Value* result = lowerPrimitive(*instruction)) {
      instruction->replaceAllUsesWith(result);
      instruction->eraseFromParent();
    }
  }
}

}  // namespace heddle::compiler
