#include "compiler/cpu/loops/search.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "compiler/cpu/loops/iteration_function.h"
#include "compiler/cpu/target/target.h"
#include "compiler/support/budgets.h"
#include "compiler/support/loop_facts.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

// LLVM knows where a variable ends, and takes a load that is larger for one of other memory.
bool mayReadVariable(const LoadInst* load) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(load->getPointerOperand(), objects, nullptr, 0);
  return any_of(objects, IsaPred<AllocaInst, GlobalVariable>);
}

class SearchFinder {
 public:
  SearchFinder(Loop& loop, LoopFacts& facts, const Tuning& tuning)
      : loop_(loop),
        facts_(facts),
        tuning_(tuning),
        header_(*loop.getHeader()),
        latch_(*loop.getLoopLatch()) {}

  std::optional<Search> find() {
    if (&header_ != &latch_ && !followIdlePath(header_, latch_)) return std::nullopt;
    if (!followIdlePath(latch_, header_)) return std::nullopt;

    LoopPartition partition = partitionLoopSpeculatively(loop_, facts_);
    found_.inductions = std::move(partition.inductions);
    for (const Search::Condition& condition : found_.conditions) {
      if (partition.ordered.contains(dyn_cast<Instruction>(condition.value))) return std::nullopt;
      addToTest(condition.value);
    }
    const auto isIdle = [&](PHINode& variable) { return canBeSkipped(variable); };
    if (!all_of(header_.phis(), isIdle) || !promisesGain() || !boundReads()) return std::nullopt;

    const unsigned maxTripCount = facts_.maxTripCount(loop_);
    const bool isShort = !isCounted() || (maxTripCount != 0 && maxTripCount < kLongBatch);
    found_.batch = isShort ? tuning_.searchBatch : kLongBatch;
    return std::move(found_);
  }

 private:
  // Whether the trip count is known on entry, as in a filter. In a true search it is not.
  bool isCounted() const {
    return !isa<SCEVCouldNotCompute>(facts_.evolution.getBackedgeTakenCount(&loop_));
  }

  bool followIdlePath(BasicBlock& from, const BasicBlock& to) {
    const auto* branch = dyn_cast<BranchInst>(from.getTerminator());
    if (branch == nullptr || !is_contained(successors(&from), &to)) return false;
    if (any_of(from, std::mem_fn(&Instruction::mayHaveSideEffects))) return false;
    if (branch->isUnconditional()) return true;

    found_.conditions.push_back({branch->getCondition(), branch->getSuccessor(0) == &to});
    return from.size() <= kMaxSearchTestSize;
  }

  void addToTest(Value* value) {
    auto* instruction = dyn_cast<Instruction>(value);
    if (loop_.isLoopInvariant(value) || found_.test.contains(instruction)) return;

    if (auto* load = dyn_cast<LoadInst>(instruction)) {
      if (const auto address = StridedAddress::of(load->getPointerOperand(), loop_, facts_))
        found_.loads.insert({load, *address});
    } else if (!isa<PHINode>(instruction)) {
      for_each(instruction->operand_values(), [&](Value* operand) { addToTest(operand); });
    }
    found_.test.insert(instruction);
  }

  // Whether it is an induction variable, or one that an idle iteration leaves as it was.
  bool canBeSkipped(PHINode& variable) const {
    if (found_.inductions.contains(&variable)) return true;
    const auto* next = dyn_cast<PHINode>(variable.getIncomingValueForBlock(&latch_));
    if (next == nullptr || next->getParent() != &latch_ || &latch_ == &header_) return false;
    const int idleSide = next->getBasicBlockIndex(&header_);
    return idleSide >= 0 && next->getIncomingValue(idleSide) == &variable;
  }

  bool promisesGain() const {
    const unsigned maxTripCount = facts_.maxTripCount(loop_);
    if (maxTripCount != 0 && maxTripCount < tuning_.searchBatch) return false;
    if (found_.loads.empty() && found_.test.size() < tuning_.minComputedTestSize) return false;
    for (const StridedAddress& address : found_.loads.values()) {
      if (std::abs(address.stride) > kCacheLineBytes) return false;
    }
    return !isCounted() || (&header_ != &latch_ && needsItsOrder());
  }

  // If not, LLVM's loop vectorizer may run whole iterations at once, which is better.
  bool needsItsOrder() const {
    const auto hasAtomic = [](const BasicBlock* block) {
      return any_of(*block, std::mem_fn(&Instruction::isAtomic));
    };
    return !loop_.isInnermost() || found_.inductions.size() < range_size(header_.phis()) ||
           any_of(loop_.blocks(), hasAtomic);
  }

  // Finds how far the test may read. Returns false if it cannot be kept within readable memory.
  bool boundReads() {
    ScalarEvolution& evolution = facts_.evolution;
    const auto isAlwaysReadable = [&](LoadInst* load) {
      return facts_.isAlwaysReadable(*load, loop_);
    };
    if (isCounted()) {
      found_.lastReadableIteration = evolution.getBackedgeTakenCount(&loop_);
    } else if (facts_.maxTripCount(loop_) != 0 && all_of(found_.loads.keys(), isAlwaysReadable)) {
      found_.lastReadableIteration = evolution.getSymbolicMaxBackedgeTakenCount(&loop_);
    } else if (any_of(found_.loads.keys(), mayReadVariable)) {
      return false;
    }

    // A trip count or a start may hold a division that only the loop itself guards.
    const SCEVExpander expander(evolution, "");
    const auto isSafe = [&](const SCEV* value) {
      return value == nullptr ||
             expander.isSafeToExpandAt(value, loop_.getLoopPreheader()->getTerminator());
    };
    return isSafe(found_.lastReadableIteration) &&
           all_of(found_.loads.values(),
                  [&](const StridedAddress& address) { return isSafe(address.start); });
  }

  Loop& loop_;
  LoopFacts& facts_;
  const Tuning& tuning_;
  BasicBlock& header_;
  BasicBlock& latch_;
  Search found_;
};

// Puts two blocks before the loop's header, and has the latch return to the second:
//
//   batch:  tests the next iterations, and sets a bit for each busy one and for the batch's end
//   skip:   advances to the next bit, and goes to the header, or to `batch` at the last bit
class SearchWriter {
 public:
  SearchWriter(Loop& loop, const Search& search, ScalarEvolution& evolution)
      : search_(search),
        header_(loop.getHeader()),
        preheader_(loop.getLoopPreheader()),
        latch_(loop.getLoopLatch()),
        item_(*header_->getParent()),
        builder_(preheader_->getTerminator()) {
    SCEVExpander expander(evolution, "search");
    const auto expand = [&](const SCEV* value) {
      return expander.expandCodeFor(value, nullptr, preheader_->getTerminator());
    };
    if (search.lastReadableIteration) {
      lastReadableIteration_ =
          builder_.CreateZExtOrTrunc(expand(search.lastReadableIteration), wordType());
    }

    // The vectorizer combines the fields of a record only if they share a pointer.
    for (const auto& [load, strided] : search.loads) {
      Reading reading{.stride = strided.stride};
      for (const auto& [earlier, shared] : zip(search.loads.values(), readings_)) {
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
      readings_.insert({load, reading});
    }
  }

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
        builder_.CreateAdd(firstIteration_, builder_.getInt64(search_.batch)), skip);
    Value* bits = writeBatch();
    writeSkip(skip, bits);
    return call_;
  }

 private:
  // A load reads at `start + offset + iteration * stride`.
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
      Value* last = builder_.CreateAdd(firstIteration_, builder_.getInt64(search_.batch - 1));
      return builder_.CreateICmpULE(last, lastReadableIteration_);
    }

    // The first iteration is sure to be taken, so the pages that it reads are there.
    Value* differences = builder_.getInt64(0);
    for (const auto& [load, reading] : readings_) {
      Value* first = builder_.CreatePtrToInt(moved(reading.start, firstIteration_, reading.stride),
                                             wordType());
      const std::int64_t span = reading.stride * (search_.batch - 1);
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

  // Iterations that cannot be tested ahead are all taken.
  Value* writeBatch() {
    BasicBlock* untested = builder_.GetInsertBlock();
    BasicBlock* test = newBlock("test");
    BasicBlock* tested = newBlock("tested");
    builder_.CreateCondBr(mayReadBatch(), test, tested);

    builder_.SetInsertPoint(test);
    Type* type = FixedVectorType::get(builder_.getInt8Ty(), search_.batch);
    auto* answers = new AllocaInst(type, 0, "", item_.front().begin());
    callTest(answers);
    Value* areBusy = builder_.CreateIsNotNull(builder_.CreateLoad(type, answers));
    Value* busy = builder_.CreateBitCast(areBusy, builder_.getIntNTy(search_.batch));
    const std::uint64_t end = std::uint64_t{1} << search_.batch;
    busy = builder_.CreateOr(builder_.CreateZExt(busy, wordType()), end);
    builder_.CreateBr(tested);

    builder_.SetInsertPoint(tested);
    PHINode* bits = phi(busy, test);
    bits->addIncoming(builder_.getInt64(end | (end - 1)), untested);
    return bits;
  }

  void callTest(Value* answers) {
    SetVector<Value*> inputs;
    inputs.insert(answers);
    inputs.insert(firstIteration_);
    for (Instruction* instruction : search_.test) {
      if (const auto* variable = dyn_cast<PHINode>(instruction)) {
        inputs.insert(atBatch_[variable]);
      } else if (auto* load = dyn_cast<LoadInst>(instruction)) {
        inputs.insert(readings_[load].start);
      } else {
        inputs.insert_range(instruction->operands());
      }
    }
    for (const Search::Condition& condition : search_.conditions) {
      inputs.insert(condition.value);
    }
    inputs.remove_if([&](Value* value) {
      return isa<Constant>(value) || search_.test.contains(dyn_cast<Instruction>(value));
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
    for (Instruction* instruction : search_.test) {
      if (auto* variable = dyn_cast<PHINode>(instruction)) {
        Value* first = copies[atBatch_[variable]];
        copies[variable] = search_.inductions.at(variable).advance(builder_, first, slot);
      } else if (auto* load = dyn_cast<LoadInst>(instruction)) {
        const Reading& reading = readings_[load];
        Value* first =
            moved(MapValue(reading.start, copies), copies[firstIteration_], reading.stride);
        Value* address = builder_.CreatePtrAdd(moved(first, slot, reading.stride),
                                               builder_.getInt64(reading.offset));
        copies[load] = builder_.CreateAlignedLoad(load->getType(), address, load->getAlign());
      } else {
        // What holds for the iterations that are taken may not hold past the loop's end.
        Instruction* copy = builder_.Insert(instruction->clone());
        copy->dropPoisonGeneratingAnnotations();
        copy->dropUBImplyingAttrsAndMetadata();
        RemapInstruction(copy, copies, RF_NoModuleLevelChanges);
        copies[instruction] = copy;
      }
    }

    Value* isBusy = builder_.getFalse();
    for (const auto [value, whenIdle] : search_.conditions) {
      Value* holds = builder_.CreateFreeze(MapValue(value, copies));
      isBusy = builder_.CreateOr(isBusy, whenIdle ? builder_.CreateNot(holds) : holds);
    }
    builder_.CreateStore(builder_.CreateSExt(isBusy, builder_.getInt8Ty()),
                         builder_.CreatePtrAdd(test.getArg(kFirstArgument), slot));
    builder_.CreateRetVoid();
  }

  void writeSkip(BasicBlock* skip, Value* freshBits) {
    BasicBlock* tested = builder_.GetInsertBlock();
    builder_.CreateBr(skip);
    builder_.SetInsertPoint(skip);

    SmallVector<std::pair<PHINode*, PHINode*>> variables;
    for (PHINode& variable : header_->phis()) {
      PHINode* current = phi(atBatch_[&variable], tested);
      current->addIncoming(variable.getIncomingValueForBlock(latch_), latch_);
      variables.emplace_back(&variable, current);
    }
    PHINode* bits = phi(freshBits, tested);
    Value* skippedCount = builder_.CreateBinaryIntrinsic(Intrinsic::cttz, bits, builder_.getTrue());
    Value* laterBits = builder_.CreateLShr(builder_.CreateLShr(bits, 1), skippedCount);
    bits->addIncoming(laterBits, latch_);

    for (const auto [variable, current] : variables) {
      const auto induction = search_.inductions.find(variable);
      Value* advanced = induction == search_.inductions.end()
                            ? current
                            : induction->second.advance(builder_, current, skippedCount);
      atBatch_[variable]->addIncoming(advanced, skip);
      variable->replaceAllUsesWith(advanced);
      variable->eraseFromParent();
    }
    builder_.CreateCondBr(builder_.CreateIsNull(laterBits), firstIteration_->getParent(), header_);
  }

  const Search& search_;
  BasicBlock* header_;
  BasicBlock* preheader_;
  BasicBlock* latch_;
  Function& item_;
  IRBuilder<> builder_;
  MapVector<LoadInst*, Reading> readings_;
  Value* lastReadableIteration_ = nullptr;
  // The loop's variables and the number of the iteration where a batch begins.
  DenseMap<const PHINode*, PHINode*> atBatch_;
  PHINode* firstIteration_ = nullptr;
  CallInst* call_ = nullptr;
};

}  // namespace

std::optional<Search> findSearch(Loop& loop, LoopFacts& facts, const Tuning& tuning) {
  if (loop.getLoopPreheader() == nullptr || loop.getLoopLatch() == nullptr) return std::nullopt;
  return SearchFinder(loop, facts, tuning).find();
}

CallInst* skipIdleIterations(Loop& loop, const Search& search, LoopFacts& facts) {
  return SearchWriter(loop, search, facts.evolution).rewrite();
}

}  // namespace heddle::compiler
