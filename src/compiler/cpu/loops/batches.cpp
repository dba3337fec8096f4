#include "compiler/cpu/loops/batches.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/cpu/loops/iteration_function.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

// Vectors of narrow integers and of truth values are awkward to store.
Type* storedType(Type* type) {
  const bool isNarrow = type->isIntOrIntVectorTy() && type->getScalarSizeInBits() < 32;
  return isNarrow ? type->getWithNewBitWidth(32) : type;
}

void takeShortcut(BasicBlock* fork, BasicBlock* join) {
  ReplaceInstWithInst(fork->getTerminator(), BranchInst::Create(join));
}

void discard(Instruction* instruction) {
  if (instruction->isTerminator()) return;
  if (!instruction->use_empty())
    instruction->replaceAllUsesWith(PoisonValue::get(instruction->getType()));
  instruction->eraseFromParent();
}

class IterationWriter {
 public:
  IterationWriter(const Loop& loop, const LoopPartition& partition)
      : loop_(loop), partition_(partition), builder_(loop.getLoopPreheader()->getTerminator()) {}

  // The call's last arguments are yet to be given: the first iteration's place in the batch, the
  // last one's, the induction variables at the batch's start, and a buffer for each result.
  CallInst* write(bool mayPassTheEnd) {
    for (Instruction* instruction :
         concat<Instruction* const>(partition_.repeated, partition_.ahead)) {
      if (instruction->getParent() == loop_.getHeader() && isa<PHINode>(instruction)) continue;
      for_each(instruction->operand_values(), [&](Value* operand) { addInput(operand); });
    }

    SmallVector<Type*> pending(2, builder_.getInt64Ty());
    for (const auto& [variable, induction] : partition_.inductions) {
      pending.push_back(variable->getType());
    }
    pending.append(partition_.results.size(), builder_.getPtrTy());
    CallInst* call = callNewIteration(builder_, inputs_.getArrayRef(), copies_, pending);
    iteration_ = call->getCalledFunction();
    nextParameter_ = iteration_->arg_size() - pending.size();
    writeBody(mayPassTheEnd);
    return call;
  }

 private:
  void addInput(Value* value) {
    if (!isa<Instruction, Argument>(value) || !loop_.isLoopInvariant(value)) return;
    // Narrow addressing needs a base within the buffer, and a partial address may lie outside it.
    if (auto* address = dyn_cast<GetElementPtrInst>(value)) {
      for_each(address->operand_values(), [&](Value* operand) { addInput(operand); });
      addresses_.insert(address);
    } else {
      inputs_.insert(value);
    }
  }

  Value* nextParameter() { return iteration_->getArg(nextParameter_++); }

  template <typename Original>
  Original* copyOf(Original* original) {
    return cast<Original>(copies_[original]);
  }

  void writeBody(bool mayPassTheEnd) {
    BasicBlock* entry = BasicBlock::Create(builder_.getContext(), "", iteration_);
    builder_.SetInsertPoint(entry);
    for (Instruction* address : addresses_) {
      copies_[address] = builder_.Insert(address->clone());
      RemapInstruction(copyOf(address), copies_, RF_NoModuleLevelChanges);
    }
    Value* slot = builder_.CreateZExt(iteration_->getArg(kSlot), builder_.getInt64Ty());
    Value* place = builder_.CreateNUWAdd(nextParameter(), slot);
    Value* isTaken =
        builder_.CreateICmpULE(builder_.CreateTrunc(place, builder_.getInt32Ty()),
                               builder_.CreateTrunc(nextParameter(), builder_.getInt32Ty()));

    copyLoop();
    BasicBlock* end = BasicBlock::Create(builder_.getContext(), "end", iteration_);
    for (const auto& [variable, induction] : partition_.inductions) {
      copyOf(variable)->replaceAllUsesWith(induction.advance(builder_, nextParameter(), place));
    }
    builder_.CreateCondBr(mayPassTheEnd ? isTaken : builder_.getTrue(), copyOf(loop_.getHeader()),
                          end);
    takeShortcut(copyOf(loop_.getLoopLatch()), end);

    builder_.SetInsertPoint(end);
    for (Instruction* result : partition_.results) {
      storeResult(copyOf(result), nextParameter(), place);
    }
    builder_.CreateRetVoid();
    dropOrderedWork();
  }

  void copyLoop() {
    SmallVector<BasicBlock*> blocks;
    for (BasicBlock* block : loop_.blocks()) {
      blocks.push_back(CloneBasicBlock(block, copies_, "", iteration_));
      copies_[block] = blocks.back();
    }
    remapInstructionsInBlocks(blocks, copies_);
  }

  // Stored by all lanes at the end, since a store under a mask is slow to read back.
  void storeResult(Instruction* result, Value* buffer, Value* place) {
    auto* variable = new AllocaInst(result->getType(), 0, "", iteration_->front().begin());
    new StoreInst(result, variable, *result->getInsertionPointAfterDef());

    Type* type = storedType(result->getType());
    Value* value = builder_.CreateZExt(builder_.CreateLoad(result->getType(), variable), type);
    builder_.CreateStore(value, builder_.CreateInBoundsGEP(type, buffer, place));
  }

  void dropOrderedWork() {
    for (const auto& [fork, join] : partition_.shortcutsAhead) {
      takeShortcut(copyOf(fork), copyOf(join));
    }
    for (Instruction* instruction : partition_.ordered) {
      if (!instruction->isTerminator()) discard(copyOf(instruction));
    }
    for (PHINode& variable : make_early_inc_range(copyOf(loop_.getHeader())->phis())) {
      discard(&variable);
    }
    EliminateUnreachableBlocks(*iteration_);
  }

  const Loop& loop_;
  const LoopPartition& partition_;
  IRBuilder<> builder_;
  SetVector<Value*> inputs_;
  SetVector<Instruction*> addresses_;
  ValueToValueMapTy copies_;
  Function* iteration_ = nullptr;
  unsigned nextParameter_ = 0;
};

// Writes these blocks:
//
//   batch:  takes up to kLongBatch of the iterations that remain
//   ahead:  does their work ahead, a vector at a time
//   (the loop itself, for the batch's iterations)
//   next:   goes to `batch` if iterations remain
class LoopBatcher {
 public:
  LoopBatcher(const Loop& loop, const LoopPartition& partition)
      : partition_(partition),
        preheader_(loop.getLoopPreheader()),
        header_(loop.getHeader()),
        latch_(loop.getLoopLatch()),
        exit_(loop.getExitBlock()),
        builder_(header_->getContext()) {}

  void rewrite(Value* lastIteration, CallInst& call, unsigned lanes) {
    BasicBlock* batch = newBlock("batch");
    BasicBlock* next = newBlock("next");
    preheader_->getTerminator()->replaceSuccessorWith(header_, batch);
    exit_->replacePhiUsesWith(latch_, next);

    builder_.SetInsertPoint(batch);
    for (PHINode& variable : header_->phis()) {
      PHINode* atBatch = phi(variable.getIncomingValueForBlock(preheader_), preheader_);
      atBatch->addIncoming(variable.getIncomingValueForBlock(latch_), next);
      variable.setIncomingValueForBlock(preheader_, atBatch);
    }
    PHINode* iterationsLeft = phi(lastIteration, preheader_);
    lastPlace_ = builder_.CreateBinaryIntrinsic(Intrinsic::umin, iterationsLeft,
                                                builder_.getInt64(kLongBatch - 1));
    writeAhead(call, lanes);
    keepOrderedWork(next);

    builder_.SetInsertPoint(next);
    Value* length = builder_.getInt64(kLongBatch);
    iterationsLeft->addIncoming(builder_.CreateSub(iterationsLeft, length), next);
    builder_.CreateCondBr(builder_.CreateICmpUGE(iterationsLeft, length), batch, exit_);
  }

 private:
  BasicBlock* newBlock(StringRef name) {
    return BasicBlock::Create(builder_.getContext(), name, header_->getParent(), header_);
  }

  PHINode* phi(Value* value, BasicBlock* from) {
    PHINode* node = builder_.CreatePHI(value->getType(), 2);
    node->addIncoming(value, from);
    return node;
  }

  // Goes round with the next `place` while the batch lasts, and then to `after`.
  void repeatThroughBatch(PHINode* place, unsigned stride, BasicBlock* after) {
    Value* later = builder_.CreateNUWAdd(place, builder_.getInt64(stride));
    place->addIncoming(later, builder_.GetInsertBlock());
    builder_.CreateCondBr(builder_.CreateICmpULE(later, lastPlace_), place->getParent(), after);
  }

  void writeAhead(CallInst& call, unsigned lanes) {
    BasicBlock* batch = builder_.GetInsertBlock();
    BasicBlock* ahead = newBlock("ahead");
    start_ = newBlock("start");
    builder_.CreateBr(ahead);

    builder_.SetInsertPoint(ahead);
    PHINode* place = phi(builder_.getInt64(0), batch);
    SmallVector<Value*> pending{place, lastPlace_};
    for (const auto& [variable, induction] : partition_.inductions) {
      pending.push_back(variable->getIncomingValueForBlock(preheader_));
    }
    for (const Instruction* result : partition_.results) {
      Type* type = ArrayType::get(storedType(result->getType()), kLongBatch);
      buffers_.push_back(new AllocaInst(type, 0, "", ahead->getParent()->front().begin()));
    }
    append_range(pending, buffers_);
    for (auto [index, value] : enumerate(pending)) {
      call.setArgOperand(call.arg_size() - pending.size() + index, value);
    }
    call.moveBefore(*ahead, ahead->end());
    repeatThroughBatch(place, lanes, start_);

    BranchInst::Create(header_, start_);
    header_->replacePhiUsesWith(preheader_, start_);
  }

  // All results are fetched in the header, where a vectorized search can test them.
  void keepOrderedWork(BasicBlock* next) {
    builder_.SetInsertPoint(header_->getFirstNonPHIIt());
    PHINode* place = phi(builder_.getInt64(0), start_);
    for (auto [result, buffer] : zip_equal(partition_.results, buffers_)) {
      Type* type = storedType(result->getType());
      Value* value = builder_.CreateLoad(type, builder_.CreateInBoundsGEP(type, buffer, place));
      result->replaceAllUsesWith(builder_.CreateTrunc(value, result->getType()));
    }

    for_each(partition_.ahead, discard);
    for (const auto& [fork, join] : partition_.shortcutsInOrder) {
      takeShortcut(fork, join);
    }
    latch_->getTerminator()->eraseFromParent();
    builder_.SetInsertPoint(latch_);
    repeatThroughBatch(place, 1, next);
  }

  const LoopPartition& partition_;
  BasicBlock* preheader_;
  BasicBlock* header_;
  BasicBlock* latch_;
  BasicBlock* exit_;
  BasicBlock* start_ = nullptr;
  IRBuilder<> builder_;
  Value* lastPlace_ = nullptr;
  SmallVector<Value*> buffers_;
};

}  // namespace

CallInst* writeIterationAhead(const Loop& loop, const LoopPartition& partition,
                              bool mayPassTheEnd) {
  return IterationWriter(loop, partition).write(mayPassTheEnd);
}

void runInBatches(const Loop& loop, const LoopPartition& partition, Value* lastIteration,
                  CallInst& call, unsigned lanes) {
  LoopBatcher(loop, partition).rewrite(lastIteration, call, lanes);
}

}  // namespace heddle::compiler
