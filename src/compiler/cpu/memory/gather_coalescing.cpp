#include "compiler/cpu/memory/gather_coalescing.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "compiler/cpu/analysis/lane_streams.h"
#include "compiler/cpu/target/target.h"
#include "compiler/support/budgets.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

constexpr unsigned kWordBytes = 4;
constexpr unsigned kWords = kFetchBytes / kWordBytes;

// Holds the bytes that a lane has fetched for one load. Its state lives in allocas, which
// coalesceGathers promotes to registers at the end.
class LaneBuffer {
 public:
  LaneBuffer(LoadInst& load, BasicBlock& preheader, std::vector<AllocaInst*>& variables)
      : load_(load), builder_(preheader.getTerminator()), variables_(variables) {
    place_ = declare(builder_.getInt32(0));
    isEmpty_ = declare(PoisonValue::get(builder_.getInt1Ty()));
    for (AllocaInst*& word : words_) {
      word = declare(PoisonValue::get(builder_.getInt32Ty()));
    }
  }

  void serveLoad() {
    builder_.SetInsertPoint(&load_);
    Value* place = read(place_);
    builder_.CreateStore(builder_.CreateAdd(place, builder_.getInt32(accessSize(load_))), place_);
    Value* inWord = builder_.CreateAnd(place, kWordBytes - 1);

    if (accessSize(load_) < kWordBytes) enter(builder_.CreateIsNull(inWord));
    for (unsigned word = 0; word + 1 < kWords; ++word) {
      builder_.CreateStore(read(words_[word + 1]), words_[word]);
    }
    enter(builder_.CreateIsNull(builder_.CreateAnd(place, kFetchBytes - 1)));
    fill();

    builder_.SetInsertPoint(&load_);
    Value* bits = builder_.CreateLShr(read(words_[0]), builder_.CreateShl(inWord, 3));
    bits = builder_.CreateTrunc(bits, builder_.getIntNTy(8 * accessSize(load_)));
    AllocaInst* element = declare(builder_.CreateBitCast(bits, load_.getType()));
    enter(read(isEmpty_), MDBuilder(load_.getContext()).createUnlikelyBranchWeights());
    builder_.CreateStore(builder_.Insert(load_.clone()), element);

    builder_.SetInsertPoint(&load_);
    load_.replaceAllUsesWith(read(element));
    load_.eraseFromParent();
  }

 private:
  // If the fetch would cross into the next page, the buffer is marked as empty and its lane loads
  // each element.
  void fill() {
    Value* pointer = load_.getPointerOperand();
    Value* address = builder_.CreatePtrToInt(pointer, builder_.getInt64Ty());
    Value* inPage =
        builder_.CreateAnd(builder_.CreateTrunc(address, builder_.getInt32Ty()), kPageBytes - 1);
    Value* crosses = builder_.CreateICmpUGT(inPage, builder_.getInt32(kPageBytes - kFetchBytes));
    builder_.CreateStore(crosses, isEmpty_);

    // Such a lane reads earlier bytes of the same page instead, so that the fetch needs no mask.
    Value* retreat =
        builder_.CreateSelect(crosses, builder_.getInt32(-kFetchBytes), builder_.getInt32(0));
    pointer = builder_.CreatePtrAdd(pointer, builder_.CreateSExt(retreat, address->getType()));
    for (auto [index, word] : enumerate(words_)) {
      Value* from = builder_.CreatePtrAdd(pointer, builder_.getInt64(index * kWordBytes));
      builder_.CreateStore(builder_.CreateAlignedLoad(builder_.getInt32Ty(), from, Align(1)), word);
    }
  }

  void enter(Value* condition, MDNode* weights = nullptr) {
    builder_.SetInsertPoint(
        SplitBlockAndInsertIfThen(condition, builder_.GetInsertPoint(), false, weights));
  }

  AllocaInst* declare(Value* initial) {
    BasicBlock& entry = load_.getFunction()->getEntryBlock();
    variables_.push_back(new AllocaInst(initial->getType(), 0, "", entry.begin()));
    builder_.CreateStore(initial, variables_.back());
    return variables_.back();
  }

  Value* read(AllocaInst* variable) {
    return builder_.CreateLoad(variable->getAllocatedType(), variable);
  }

  LoadInst& load_;
  IRBuilder<> builder_;
  std::vector<AllocaInst*>& variables_;
  // This counts the bytes consumed since the loop began, and so is the same in all lanes.
  AllocaInst* place_;
  AllocaInst* isEmpty_;
  std::array<AllocaInst*, kWords> words_{};
};

}  // namespace

unsigned coalesceGathers(Function& function, const WorkItem& item, const PacketLayout& packet) {
  AddressMotion motion(function, item, packet);
  const AccessGroups groups(function, motion.shapes(), item);
  SmallVector<std::pair<LoadInst*, BasicBlock*>> gathers;
  for (Instruction& instruction : instructions(function)) {
    auto* load = dyn_cast<LoadInst>(&instruction);
    if (load && gathers.size() < kMaxCoalescedGathers &&
        iterationsPerFetch(*load, motion, groups) != 0)
      gathers.emplace_back(load, motion.loopOf(*load)->getLoopPreheader());
  }

  std::vector<AllocaInst*> variables;
  for (const auto [load, preheader] : gathers) {
    LaneBuffer(*load, *preheader, variables).serveLoad();
  }
  DominatorTree dominators(function);
  PromoteMemToReg(variables, dominators);
  return gathers.size();
}

}  // namespace heddle::compiler
