#include "compiler/vectorize/idle_steps.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/ValueTracking.h>

#include "compiler/lowering/address_space.h"
#include "compiler/lowering/loop_facts.h"
#include "compiler/lowering/survey.h"

namespace heddle::compiler {
namespace {

using namespace llvm;
using Walk = IdleSteps::Walk;

// Each batch costs a mispredicted branch, but a search wastes what lies past its end.
constexpr unsigned kShortBatch = 16;
constexpr unsigned kLongBatch = 32;
// Past this, each step reads a cache line of its own.
constexpr std::int64_t kMaxStride = 64;
// A test that reads nothing and is shorter than this is likely about the counter, and predictable.
constexpr std::size_t kShortestComputedTest = 16;
constexpr std::size_t kLongestTest = 2000;

bool areApart(const Value* first, const Value* second) {
  const unsigned space = first->getType()->getPointerAddressSpace();
  const unsigned otherSpace = second->getType()->getPointerAddressSpace();
  if (space != otherSpace && (space == kLocalSpace || otherSpace == kLocalSpace))
    return space != kGenericSpace && otherSpace != kGenericSpace;

  const Value* one = getUnderlyingObject(first, 0);
  const Value* other = getUnderlyingObject(second, 0);
  const auto isApartFrom = [](const Value* own, const Value* foreign) {
    return isIdentifiedFunctionLocal(own) &&
           (isIdentifiedObject(foreign) || isa<Argument>(foreign));
  };
  return one != other && (isApartFrom(one, other) || isApartFrom(other, one));
}

class IdleStepFinder {
 public:
  IdleStepFinder(Loop& loop, LoopFacts& facts)
      : loop_(loop),
        facts_(facts),
        evolution_(facts.evolution),
        header_(*loop.getHeader()),
        latch_(*loop.getLoopLatch()) {}

  std::optional<IdleSteps> find() {
    if (!findCounters()) return std::nullopt;
    if (&header_ != &latch_ && !followIdlePath(header_, latch_)) return std::nullopt;
    if (!followIdlePath(latch_, header_) || !leavesWalksAlone()) return std::nullopt;

    const bool isSearch = isa<SCEVCouldNotCompute>(evolution_.getBackedgeTakenCount(&loop_));
    const unsigned mostSteps = evolution_.getSmallConstantMaxTripCount(&loop_);
    if (mostSteps != 0 && mostSteps < kShortBatch) return std::nullopt;
    if (found_.walks.empty() && found_.test.size() < kShortestComputedTest) return std::nullopt;
    if (!isSearch && (&header_ == &latch_ || !needsItsOrder())) return std::nullopt;

    const bool isShort = isSearch || (mostSteps != 0 && mostSteps < kLongBatch);
    found_.batch = isShort ? kShortBatch : kLongBatch;
    if (!isSearch) {
      found_.lastReadableStep = evolution_.getBackedgeTakenCount(&loop_);
    } else if (mostSteps != 0 && all_of(found_.walks, [&](const Walk& walk) {
                 return facts_.isAlwaysReadable(*walk.load, loop_);
               })) {
      found_.lastReadableStep = evolution_.getConstantMaxBackedgeTakenCount(&loop_);
    }
    return std::move(found_);
  }

 private:
  // False unless an idle step leaves all other variables as they were.
  bool findCounters() {
    for (PHINode& variable : header_.phis()) {
      if (const std::optional<Counter> counter = Counter::of(variable, loop_)) {
        found_.counters.insert({&variable, *counter});
        continue;
      }
      const auto* next = dyn_cast<PHINode>(variable.getIncomingValueForBlock(&latch_));
      if (next == nullptr || next->getParent() != &latch_ || &latch_ == &header_) return false;
      const int idleSide = next->getBasicBlockIndex(&header_);
      if (idleSide < 0 || next->getIncomingValue(idleSide) != &variable) return false;
    }
    return true;
  }

  bool followIdlePath(BasicBlock& from, const BasicBlock& to) {
    const auto* branch = dyn_cast<BranchInst>(from.getTerminator());
    if (branch == nullptr || !is_contained(successors(&from), &to)) return false;
    if (any_of(from, std::mem_fn(&Instruction::mayHaveSideEffects))) return false;
    if (branch->isUnconditional()) return true;

    found_.conditions.push_back({branch->getCondition(), branch->getSuccessor(0) == &to});
    return from.size() <= kLongestTest && addToTest(*branch->getCondition());
  }

  bool addToTest(Value& value) {
    auto* instruction = dyn_cast<Instruction>(&value);
    if (loop_.isLoopInvariant(&value) || found_.test.contains(instruction)) return true;

    bool isKnownAhead = false;
    if (const auto* variable = dyn_cast<PHINode>(instruction)) {
      isKnownAhead = found_.counters.contains(variable);
    } else if (auto* load = dyn_cast<LoadInst>(instruction)) {
      isKnownAhead = addWalk(*load);
    } else {
      isKnownAhead =
          isSafeToSpeculativelyExecuteWithVariableReplaced(instruction) &&
          !instruction->mayReadFromMemory() &&
          all_of(instruction->operands(), [&](Value* operand) { return addToTest(*operand); });
    }
    if (isKnownAhead) found_.test.insert(instruction);
    return isKnownAhead;
  }

  std::optional<std::pair<const SCEV*, std::int64_t>> startAndStride(Value* pointer) const {
    const auto* address = dyn_cast<SCEVAddRecExpr>(evolution_.getSCEV(pointer));
    if (address == nullptr || address->getLoop() != &loop_) return std::nullopt;
    const auto* stride = dyn_cast<SCEVConstant>(address->getStepRecurrence(evolution_));
    if (stride == nullptr || stride->getAPInt().abs().ugt(kMaxStride)) return std::nullopt;
    return std::pair{address->getStart(), stride->getAPInt().getSExtValue()};
  }

  bool addWalk(LoadInst& load) {
    // Only what the header reads is sure to be there in every step that begins.
    const auto walk = startAndStride(load.getPointerOperand());
    if (!walk || load.getParent() != &header_ || !load.isSimple()) return false;
    found_.walks.push_back({&load, walk->first, walk->second});
    return true;
  }

  bool leavesWalksAlone() const {
    for (BasicBlock* block : loop_.blocks()) {
      for (Instruction& instruction : *block) {
        if (!instruction.mayWriteToMemory() || isAssumeLikeIntrinsic(&instruction)) continue;
        const auto isSpared = [&](const Walk& walk) { return spares(instruction, walk); };
        if (!all_of(found_.walks, isSpared)) return false;
      }
    }
    return true;
  }

  // Whether no later step of a batch reads what `writer` writes, or lets other work-items write.
  bool spares(Instruction& writer, const Walk& walk) const {
    const auto written = MemoryLocation::getOrNone(&writer);
    const bool isShared = walk.load->getPointerAddressSpace() != kPrivateSpace;
    if (!written || (isShared && ordersMemory(writer))) return false;
    if (areApart(written->Ptr, walk.load->getPointerOperand())) return true;

    auto* store = dyn_cast<StoreInst>(&writer);
    const auto alongside = store ? startAndStride(store->getPointerOperand()) : std::nullopt;
    if (!alongside || alongside->second != walk.stride) return false;
    if (alongside->first->getType() != walk.start->getType()) return false;
    const auto distance = evolution_.computeConstantDifference(alongside->first, walk.start);
    if (!distance) return false;

    const std::int64_t writtenSize = written->Size.getValue();
    const std::int64_t readSize = MemoryLocation::get(walk.load).Size.getValue();
    return none_of(seq<std::int64_t>(1, kLongBatch), [&](std::int64_t later) {
      const APInt read = (later * walk.stride) - *distance;
      return read.slt(writtenSize) && read.sgt(-readSize);
    });
  }

  // If not, LLVM's loop vectorizer may run whole steps at once, which is better.
  bool needsItsOrder() const {
    return !loop_.isInnermost() || found_.counters.size() < range_size(header_.phis()) ||
           any_of(
               loop_.blocks(),
               [](const BasicBlock* block) {
                 return any_of(*block, std::mem_fn(&Instruction::isAtomic));
               });
  }

  Loop& loop_;
  LoopFacts& facts_;
  ScalarEvolution& evolution_;
  BasicBlock& header_;
  BasicBlock& latch_;
  IdleSteps found_;
};

}  // namespace

std::optional<Counter> Counter::of(const PHINode& variable, const Loop& loop) {
  const auto* next = dyn_cast<Instruction>(variable.getIncomingValueForBlock(loop.getLoopLatch()));
  if (next == nullptr || next->getNumOperands() != 2 || next->getOperand(0) != &variable)
    return std::nullopt;

  const unsigned opcode = next->getOpcode();
  if (const auto* address = dyn_cast<GetElementPtrInst>(next)) {
    APInt offset(64, 0);
    if (!address->accumulateConstantOffset(next->getDataLayout(), offset)) return std::nullopt;
    return Counter(opcode, offset.getSExtValue());
  }

  const auto* amount = dyn_cast<ConstantInt>(next->getOperand(1));
  if (amount == nullptr || !variable.getType()->isIntegerTy() || amount->getBitWidth() > 64)
    return std::nullopt;
  if (opcode != Instruction::Add && !next->isLogicalShift()) return std::nullopt;
  return Counter(opcode, amount->getSExtValue());
}

Value* Counter::advance(IRBuilder<>& builder, Value* value, Value* steps) const {
  Value* amount =
      builder.CreateMul(builder.CreateZExt(steps, builder.getInt64Ty()), builder.getInt64(amount_));
  if (opcode_ == Instruction::GetElementPtr) return builder.CreatePtrAdd(value, amount);

  Type* type = value->getType();
  Value* result = builder.CreateBinOp(static_cast<Instruction::BinaryOps>(opcode_), value,
                                      builder.CreateTrunc(amount, type));
  if (opcode_ == Instruction::Add) return result;
  Value* keepsBits = builder.CreateICmpULT(amount, builder.getInt64(type->getIntegerBitWidth()));
  return builder.CreateSelect(keepsBits, result, Constant::getNullValue(type));
}

std::optional<IdleSteps> findIdleSteps(Loop& loop, LoopFacts& facts) {
  if (loop.getLoopPreheader() == nullptr || loop.getLoopLatch() == nullptr) return std::nullopt;
  return IdleStepFinder(loop, facts).find();
}

}  // namespace heddle::compiler
