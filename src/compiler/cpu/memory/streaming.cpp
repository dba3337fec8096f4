#include "compiler/cpu/memory/streaming.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "compiler/cpu/analysis/boundary_tests.h"
#include "compiler/cpu/target/target.h"
#include "compiler/lowering/real_calls.h"
#include "compiler/support/address_space.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

using Accesses = SmallVector<Instruction*>;

SmallMapVector<const Value*, Accesses, 4> accessesByBuffer(Function& item) {
  SmallMapVector<const Value*, Accesses, 4> buffers;
  for (Instruction& access : instructions(item)) {
    const Value* pointer = getLoadStorePointerOperand(&access);
    if (pointer && pointer->getType()->getPointerAddressSpace() == kGlobalSpace)
      buffers[getUnderlyingObject(pointer)].push_back(&access);
  }
  return buffers;
}

// Returns how often each work-item runs `access`, if each time the launch touches `bytes` new
// bytes. Returns 0 if the access may revisit memory, or if that is unknown.
unsigned sweepsOf(const Instruction& access, double bytes, AddressMotion& motion) {
  const Loop* loop = motion.loopOf(access);
  if (loop == nullptr) return 1;
  const std::optional<std::int64_t> stride = motion.constantByIteration(access);
  if (!stride || !loop->isOutermost() || static_cast<double>(std::abs(*stride)) < bytes) return 0;

  // The maximum trip count is a good estimate only if no argument or loaded value can end the loop
  // sooner.
  const SCEV* count = motion.loopFacts().evolution.getBackedgeTakenCount(loop);
  const auto isData = [](const SCEV* term) {
    const auto* value = dyn_cast<SCEVUnknown>(term);
    const auto* parameter = value ? dyn_cast<Argument>(value->getValue()) : nullptr;
    return value && (parameter == nullptr || parameter->getArgNo() >= kFirstArgument);
  };
  if (isa<SCEVCouldNotCompute>(count) || SCEVExprContains(count, isData)) return 0;
  return motion.loopFacts().maxTripCount(*loop);
}

// An atomic or volatile store, which a callee may hold too, could become visible before earlier
// non-temporal stores. Locked instructions cannot.
bool mayPublish(const Instruction& instruction) {
  const auto* store = dyn_cast<StoreInst>(&instruction);
  return (store && !store->isSimple()) || realCallee(instruction) != nullptr;
}

// Returns whether each packet continues where the last one ended, and so completes its cache lines.
bool runsInOrder(const WorkItem& facts, const PacketLayout& packet) {
  const bool isRow = (*facts.globalSize)[1] * (*facts.globalSize)[2] == 1;
  return packet.order[0] == 0 && (facts.positions == Positions::Global || isRow);
}

// Returns whether one packet writes whole cache lines of several rows, as in a transposition.
bool coversLines(const Shape& shape, std::int64_t size, SimdLayout layout) {
  if (shape.kind != Shape::Kind::Shared || shape.offset(1) != size) return false;
  SmallMapVector<std::int64_t, std::int64_t, 16> written;
  for (unsigned slot = 0; slot < layout.slots(); ++slot) {
    written[shape.offset(slot) & -kCacheLineBytes] += size;
  }
  return written.size() > 1 && all_of(make_second_range(written),
                                      [](std::int64_t bytes) { return bytes == kCacheLineBytes; });
}

// Returns whether all lanes run `block`, except for those past the end of the data.
bool isMostlyFull(const BasicBlock& block, const ControlFlow& flow, const ShapeAnalysis& shapes) {
  if (shapes.isConvergent(&block) || flow.loops().isLoopHeader(&block)) return true;
  const BasicBlock* guard = block.getSinglePredecessor();
  const auto* branch = guard ? dyn_cast<BranchInst>(guard->getTerminator()) : nullptr;
  return branch && branch->isConditional() && isBoundaryTest(branch->getCondition(), shapes) &&
         shapes.isConvergent(guard);
}

}  // namespace

Streams findStreams(AddressMotion& motion, std::uint64_t cacheBytes) {
  if (!motion.item().globalSize) return {};

  const auto [width, height, depth] = *motion.item().globalSize;
  const double items = static_cast<double>(width) * height * depth;

  Streams streams;
  double total = 0;
  for (const auto& [buffer, accesses] : accessesByBuffer(motion.function())) {
    double most = 0;
    for (Instruction* access : accesses) {
      const std::int64_t stride = motion.byLane(*access).offset(1);
      // Lanes that run down a column share their lines with the next columns.
      const std::int64_t widest =
          motion.packet().order[0] == 0 ? kCacheLineBytes : accessSize(*access);
      const double bytes = items * std::clamp<double>(stride, 0, widest);
      const unsigned sweeps = sweepsOf(*access, bytes, motion);
      if (sweeps != 0) streams.insert(access);
      most = std::max(most, bytes * sweeps);
    }
    total += most;
  }
  return total > static_cast<double>(cacheBytes) ? streams : Streams{};
}

unsigned markStreamingStores(const AddressMotion& motion, const Streams& streams) {
  if (streams.empty() || any_of(instructions(motion.function()), mayPublish)) return 0;

  const PacketLayout& packet = motion.packet();
  const auto fills = [&](Instruction* access) {
    const Shape shape = motion.byLane(*access);
    return isa<StoreInst>(access) && streams.contains(access) && shape.isAffine() &&
           isMostlyFull(*access->getParent(), motion.flow(), motion.shapes()) &&
           (runsInOrder(motion.item(), packet) ||
            coversLines(shape, accessSize(*access), packet.simd));
  };

  LLVMContext& context = motion.function().getContext();
  MDNode* mark =
      MDNode::get(context, ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), 1)));
  unsigned count = 0;
  for (const auto& [buffer, accesses] : accessesByBuffer(motion.function())) {
    const auto* argument = dyn_cast<Argument>(buffer);
    if (argument == nullptr || !argument->hasNoAliasAttr() || !all_of(accesses, fills)) continue;
    for (Instruction* store : accesses) {
      store->setMetadata(LLVMContext::MD_nontemporal, mark);
    }
    count += accesses.size();
  }
  return count;
}

}  // namespace heddle::compiler
