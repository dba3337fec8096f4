#include "compiler/cpu/loops/search.h"

#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "compiler/cpu/loops/iteration_function.h"
#include "compiler/cpu/loops/skippable_iterations.h"
#include "compiler/cpu/target/target.h"
#include "compiler/support/loop_facts.h"
#include "compiler/support/optimizer.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

// Puts two blocks before the loop's header:
//
//   batch:  tests the next steps, and notes a bit for each that is not idle, and one past the last
//   skip:   advances the counters to the next bit, and goes to the header, or to `batch` at the
//   last
//
// The latch returns to `skip`.
class SearchVectorizer {
 public:
  SearchVectorizer(Loop& loop, const SkippableIterations& skippable, ScalarEvolution& evolution)
      : skippable_(skippable),
        header_(loop.getHeader()),
        preheader_(loop.getLoopPreheader()),
        latch_(loop.getLoopLatch()),
        item_(*header_->getParent()),
        builder_(preheader_->getTerminator()) {
    SCEVExpander expander(evolution, "search");
    const auto expand = [&](const SCEV* value) {
      return expander.expandCodeFor(value, nullptr, preheader_->getTerminator());
    };
    if (skippable.lastReadableIteration) {
      lastReadableIteration_ =
          builder_.CreateZExtOrTrunc(expand(skippable.lastReadableIteration), wordType());
    }

    // The vectorizer combines the fields of a record only if they share a pointer.
    for (const SkippableIterations::StridedLoad& strided : skippable.loads) {
      Reading reading{.stride = strided.stride};
      for (const auto& [earlier, shared] : zip(skippable.loads, readings_)) {
        if (earlier.stride != strided.stride ||
            earlier.start->getType() != strided.start->getType())
          continue;
        if (const auto distance =
                evolution.computeConstantDifference(strided.start, earlier.start)) {
          reading = shared.second;
          reading.offset += distance->getSExtValue();
        }
      }
      if (reading.start == nullptr) reading.start = expand(strided.start);
      readings_.insert({strided.load, reading});
    }
  }

  // Returns the call of the test, which is still that of a single step.
  CallInst* rewrite() {
    BasicBlock* batch = newBlock("batch");
    BasicBlock* skip = newBlock("skip");
    preheader_->getTerminator()->replaceSuccessorWith(header_, batch);
    latch_->getTerminator()->replaceSuccessorWith(header_, skip);
    latch_->getTerminator()->setMetadata(LLVMContext::MD_loop, nullptr);

    builder_.SetInsertPoint(batch);
    for (PHINode& variable : header_->phis()) {
      atBatch_[&variable] = phi(variable.getIncomingValueForBlock(preheader_), preheader_);
    }
    firstIteration_ = phi(builder_.getInt64(0), preheader_);
    firstIteration_->addIncoming(
        builder_.CreateAdd(firstIteration_, builder_.getInt64(skippable_.batch)), skip);
    Value* notes = writeBatch();
    writeSkip(skip, notes);
    return call_;
  }

 private:
  // A walk reads at `start + offset + step * stride`.
  struct Reading {
    Value* start = nullptr;
    std::int64_t offset = 0;
    std::int64_t stride = 0;
  };

  Type* wordType() { return builder_.getInt64Ty(); }

  BasicBlock* newBlock(StringRef name) {
    return BasicBlock::Create(item_.getContext(), name, &item_, header_);
  }

  PHINode* phi(Value* value, BasicBlock* from) {
    PHINode* node = builder_.CreatePHI(value->getType(), 2);
    node->addIncoming(value, from);
    return node;
  }

  Value* moved(Value* pointer, Value* iterations, std::int64_t stride) {
    return builder_.CreatePtrAdd(pointer,
                                 builder_.CreateMul(iterations, builder_.getInt64(stride)));
  }

  Value* mayReadBatch() {
    if (lastReadableIteration_) {
      Value* last = builder_.CreateAdd(firstIteration_, builder_.getInt64(skippable_.batch - 1));
      return builder_.CreateICmpULE(last, lastReadableIteration_);
    }

    // The first step is sure to be taken, so the pages that it reads are there.
    Value* differences = builder_.getInt64(0);
    for (const auto& [load, reading] : readings_) {
      Value* first = builder_.CreatePtrToInt(moved(reading.start, firstIteration_, reading.stride),
                                             wordType());
      const std::int64_t span = reading.stride * (skippable_.batch - 1);
      const std::int64_t size = item_.getDataLayout().getTypeStoreSize(load->getType());
      const auto at = [&](std::int64_t distance) {
        return builder_.CreateAdd(first, builder_.getInt64(reading.offset + distance));
      };
      Value* lowest = at(std::min<std::int64_t>(span, 0));
      Value* highest = at(std::max<std::int64_t>(span, 0) + size - 1);
      differences = builder_.CreateOr(differences, builder_.CreateXor(lowest, highest));
    }
    return builder_.CreateICmpULT(differences, builder_.getInt64(kPageBytes));
  }

  // Steps that cannot be tested ahead are all taken.
  Value* writeBatch() {
    BasicBlock* untested = builder_.GetInsertBlock();
    BasicBlock* test = newBlock("test");
    BasicBlock* tested = newBlock("tested");
    builder_.CreateCondBr(mayReadBatch(), test, tested);

    builder_.SetInsertPoint(test);
    Type* type = FixedVectorType::get(builder_.getInt8Ty(), skippable_.batch);
    auto* answers = new AllocaInst(type, 0, "", item_.front().begin());
    callTest(answers);
    Value* areBusy = builder_.CreateIsNotNull(builder_.CreateLoad(type, answers));
    Value* bits = builder_.CreateBitCast(areBusy, builder_.getIntNTy(skippable_.batch));
    const std::uint64_t end = std::uint64_t{1} << skippable_.batch;
    bits = builder_.CreateOr(builder_.CreateZExt(bits, wordType()), end);
    builder_.CreateBr(tested);

    builder_.SetInsertPoint(tested);
    PHINode* notes = phi(bits, test);
    notes->addIncoming(builder_.getInt64(end | (end - 1)), untested);
    return notes;
  }

  void callTest(Value* answers) {
    SetVector<Value*> inputs;
    inputs.insert(answers);
    inputs.insert(firstIteration_);
    for (Instruction* instruction : skippable_.test) {
      if (const auto* variable = dyn_cast<PHINode>(instruction)) {
        inputs.insert(atBatch_[variable]);
      } else if (auto* load = dyn_cast<LoadInst>(instruction)) {
        inputs.insert(readings_[load].start);
      } else {
        inputs.insert_range(instruction->operands());
      }
    }
    for (const SkippableIterations::Condition& condition : skippable_.conditions) {
      inputs.insert(condition.value);
    }
    inputs.remove_if([&](Value* value) {
      return isa<Constant>(value) || skippable_.test.contains(dyn_cast<Instruction>(value));
    });

    ValueToValueMapTy copies;
    call_ = callNewIteration(builder_, inputs.getArrayRef(), copies);
    Function* test = call_->getCalledFunction();
    const IRBuilder<>::InsertPointGuard guard(builder_);
    builder_.SetInsertPoint(BasicBlock::Create(item_.getContext(), "", test));
    writeTest(*test, copies);
  }

  void writeTest(Function& test, ValueToValueMapTy& copies) {
    Value* slot = builder_.CreateZExt(test.getArg(kSlot), wordType());
    for (Instruction* instruction : skippable_.test) {
      if (const auto* variable = dyn_cast<PHINode>(instruction)) {
        Value* first = copies[atBatch_[variable]];
        copies[variable] = skippable_.inductions.at(variable).advance(builder_, first, slot);
      } else if (auto* load = dyn_cast<LoadInst>(instruction)) {
        const Reading& reading = readings_[load];
        Value* first =
            moved(MapValue(reading.start, copies), copies[firstIteration_], reading.stride);
        Value* address = builder_.CreatePtrAdd(moved(first, slot, reading.stride),
                                               builder_.getInt64(reading.offset));
        copies[load] = builder_.CreateAlignedLoad(load->getType(), address, load->getAlign());
      } else {
        // What holds for the steps that are taken may not hold past the loop's end.
        Instruction* copy = builder_.Insert(instruction->clone());
        copy->dropPoisonGeneratingAnnotations();
        copy->dropUBImplyingAttrsAndMetadata();
        RemapInstruction(copy, copies, RF_NoModuleLevelChanges);
        copies[instruction] = copy;
      }
    }

    Value* isBusy = builder_.getFalse();
    for (const auto [value, whenSkipped] : skippable_.conditions) {
      Value* holds = builder_.CreateFreeze(MapValue(value, copies));
      isBusy = builder_.CreateOr(isBusy, whenSkipped ? builder_.CreateNot(holds) : holds);
    }
    builder_.CreateStore(builder_.CreateSExt(isBusy, builder_.getInt8Ty()),
                         builder_.CreatePtrAdd(test.getArg(kFirstArgument), slot));
    builder_.CreateRetVoid();
  }

  void writeSkip(BasicBlock* skip, Value* freshNotes) {
    BasicBlock* tested = builder_.GetInsertBlock();
    builder_.CreateBr(skip);
    builder_.SetInsertPoint(skip);

    SmallVector<std::pair<PHINode*, PHINode*>> variables;
    for (PHINode& variable : header_->phis()) {
      PHINode* current = phi(atBatch_[&variable], tested);
      current->addIncoming(variable.getIncomingValueForBlock(latch_), latch_);
      variables.emplace_back(&variable, current);
    }
    PHINode* notes = phi(freshNotes, tested);
    Value* skippedCount =
        builder_.CreateBinaryIntrinsic(Intrinsic::cttz, notes, builder_.getTrue());
    Value* laterNotes = builder_.CreateLShr(builder_.CreateLShr(notes, 1), skippedCount);
    notes->addIncoming(laterNotes, latch_);

    for (const auto [variable, current] : variables) {
      const auto induction = skippable_.inductions.find(variable);
      Value* advanced = induction == skippable_.inductions.end()
                            ? current
                            : induction->second.advance(builder_, current, skippedCount);
      atBatch_[variable]->addIncoming(advanced, skip);
      variable->replaceAllUsesWith(advanced);
      variable->eraseFromParent();
    }
    builder_.CreateCondBr(builder_.CreateIsNull(laterNotes), firstIteration_->getParent(), header_);
  }

  const SkippableIterations& skippable_;
  BasicBlock* header_;
  BasicBlock* preheader_;
  BasicBlock* latch_;
  Function& item_;
  IRBuilder<> builder_;
  MapVector<LoadInst*, Reading> readings_;
  Value* lastReadableIteration_ = nullptr;
  // The loop's variables and the number of the step where a batch begins.
  DenseMap<const PHINode*, PHINode*> atBatch_;
  PHINode* firstIteration_ = nullptr;
  CallInst* call_ = nullptr;
};

}  // namespace

unsigned vectorizeSearches(const WorkItem& item, const Target& target, Optimizer& optimizer) {
  Function& function = *item.function;
  if (countLoops(function) > kMaxAnalyzedLoops) return 0;
  optimizer.run(function, "loop-simplify");

  // A loop that was sifted does not qualify again, since its steps hang on the notes.
  const auto vectorizeOne = [&] {
    LoopFacts facts(function);
    for (Loop* loop : facts.loops.getLoopsInPreorder()) {
      const std::optional<SkippableIterations> skippable =
          findSkippableIterations(*loop, facts, target.tuning());
      if (!skippable) continue;
      CallInst* call = SearchVectorizer(*loop, *skippable, facts.evolution).rewrite();
      const WorkItem test = prepareIteration(*call, item, optimizer);
      inlineIterations(*call, test, layoutOfIterations(skippable->batch, target), target,
                       optimizer);
      return true;
    }
    return false;
  };

  unsigned count = 0;
  while (vectorizeOne()) {
    ++count;
  }
  if (count != 0) optimizer.tidy(function);
  return count;
}

}  // namespace heddle::compiler
