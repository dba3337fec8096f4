#include "compiler/cpu/memory/prefetch.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "compiler/cpu/analysis/linear_address.h"
#include "compiler/cpu/target/target.h"
#include "compiler/support/address_space.h"
#include "compiler/support/primitives.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

bool isBarrier(const Instruction& instruction) {
  return primitiveOf(instruction) == Primitive::Barrier;
}

class Prefetcher {
 public:
  Prefetcher(AddressMotion& motion, const Streams& streams, const Tuning& tuning)
      : motion_(motion),
        packet_(motion.packet()),
        streams_(streams),
        tuning_(tuning),
        hasBarrier_(any_of(instructions(motion.function()), isBarrier)) {}

  unsigned run() {
    for (BasicBlock* block : motion_.flow().order()) {
      for (Instruction& access : *block) {
        consider(access);
      }
    }

    SCEVExpander expander(motion_.loopFacts().evolution, "ahead");
    unsigned count = 0;
    for (const Request& request : requests_) {
      // A prefetch between accesses would keep them from being grouped, so it goes after them.
      Instruction* place = request.access;
      while (!place->isTerminator() && !isBarrier(*place)) {
        place = place->getNextNode();
      }
      // Behind the barrier, the misses overlap with the work on the current tile.
      const bool isDeferred = isBarrier(*place);
      if (isDeferred) place = place->getNextNode();
      if (!expander.isSafeToExpandAt(request.stride, place)) continue;

      IRBuilder<> builder(place);
      Value* stride = builder.CreateSExt(expander.expandCodeFor(request.stride, nullptr, place),
                                         builder.getInt64Ty());
      // Main memory has a long latency, and the L2 cache can have more misses in flight than L1.
      const bool isFar =
          request.loop && (streams_.contains(request.access) || readsManyRows(*request.access));
      Value* distance =
          builder.CreateMul(stride, builder.getInt64(prefetchDistance(request, isFar)));
      Value* pointer = builder.CreatePtrAdd(getLoadStorePointerOperand(request.access), distance);

      const bool sparesFirstCache = isFar || (isDeferred && !tuning_.fetchesTilesToFirstCache);
      builder.CreateIntrinsic(Intrinsic::prefetch, {pointer->getType()},
                              {pointer, builder.getInt32(isa<StoreInst>(request.access) ? 1 : 0),
                               builder.getInt32(sparesFirstCache ? 2 : 3), builder.getInt32(1)});
      ++count;
    }
    return count;
  }

 private:
  struct Request {
    Instruction* access;
    const Loop* loop;
    const SCEV* stride;
    LinearAddress address;
  };

  unsigned prefetchDistance(const Request& request, bool isFar) const {
    unsigned iterations = (isFar ? 4 : 1) * tuning_.linesInFlight / lines_.lookup(request.loop);
    if (request.loop == nullptr) {
      // Neighbouring groups that share cache lines finish quickly, so look further ahead.
      const std::uint64_t stride =
          cast<SCEVConstant>(request.stride)->getAPInt().abs().getZExtValue();
      if (stride <= kCacheLineBytes)
        iterations = std::max<unsigned>(iterations, 4 * kCacheLineBytes / stride);
    }
    return std::clamp(iterations, 1U, 8U);
  }

  void consider(Instruction& access) {
    Value* pointer = getLoadStorePointerOperand(&access);
    if (pointer == nullptr || pointer->getType()->getPointerAddressSpace() != kGlobalSpace) return;
    if (access.hasMetadata(LLVMContext::MD_nontemporal)) return;
    const Shape shape = motion_.byLane(access);
    if (!shape.isAffine() || shape.isUniform()) return;

    const Loop* loop = motion_.loopOf(access);
    const bool isMasked = !motion_.shapes().isConvergent(access.getParent());
    const SCEV* stride = loop ? strideInLoop(access, *loop, isMasked) : strideToNeighbour(access);
    if (stride == nullptr) return;

    const LinearAddress address = canonicalAddress(pointer, true);
    const bool isCovered = any_of(requests_, [&](const Request& other) {
      return other.address.root == address.root && other.address.terms == address.terms &&
             std::abs(other.address.constant - address.constant) < kCacheLineBytes;
    });
    unsigned lines = 0;
    for (const auto& offsets : cacheLinesOf(shape, packet_.simd)) {
      lines += offsets.size();
    }
    if (isCovered || lines_[loop] + lines > 4 * tuning_.linesInFlight) return;

    lines_[loop] += lines;
    requests_.push_back({&access, loop, stride, address});
  }

  // Returns whether a packet reads more rows than the hardware prefetcher can track.
  bool readsManyRows(const Instruction& access) const {
    return packet_.simd.slots() >= tuning_.linesInFlight &&
           std::abs(motion_.byLane(access).offset(1)) >= tuning_.farStride;
  }

  const SCEV* strideInLoop(const Instruction& access, const Loop& loop, bool isMasked) {
    const SCEV* stride = motion_.byIteration(access);
    const auto* constant = dyn_cast_or_null<SCEVConstant>(stride);
    // Between two barriers all packets of the group run, and so touch many rows at once.
    const bool hasBarrier =
        any_of(loop.blocks(), [](const BasicBlock* block) { return any_of(*block, isBarrier); });
    // Hardware prefetchers follow short strides, but some fail to when the access is masked.
    const std::int64_t least =
        hasBarrier || isMasked || readsManyRows(access) ? kCacheLineBytes / 2 : tuning_.farStride;
    return constant && constant->getAPInt().abs().ult(least) ? nullptr : stride;
  }

  const SCEV* strideToNeighbour(Instruction& access) {
    const std::optional<std::int64_t> distance = motion_.byGroup(access);
    const Extent block = motion_.item().groupSize.value_or(packet_.extent);
    // Up to a cache line per work-item, consecutive groups still count as one sequential stream.
    const std::int64_t streamed = std::int64_t{block[packet_.order[0]]} * kCacheLineBytes;
    // The hardware prefetcher idles while a group computes between its barriers. It also falls
    // behind a stream from main memory if each packet reads many lines of it at once.
    const bool isUnpredicted = isa<LoadInst>(access) && (hasBarrier_ || streams_.contains(&access));
    // However narrow a tile is, each of its rows is a stream of its own.
    const bool isTile =
        isUnpredicted && hasBarrier_ && streams_.contains(&access) && block[packet_.order[1]] > 1;
    const std::int64_t least = isTile          ? kCacheLineBytes / 8
                               : isUnpredicted ? kCacheLineBytes
                                               : std::max(4 * tuning_.farStride, streamed);
    if (!distance || std::abs(*distance) <= least) return nullptr;
    return motion_.loopFacts().evolution.getConstant(Type::getInt64Ty(access.getContext()),
                                                     *distance, true);
  }

  AddressMotion& motion_;
  const PacketLayout& packet_;
  const Streams& streams_;
  const Tuning& tuning_;
  bool hasBarrier_;
  std::vector<Request> requests_;
  DenseMap<const Loop*, unsigned> lines_;
};

}  // namespace

unsigned insertPrefetches(AddressMotion& motion, const Streams& streams, const Tuning& tuning) {
  return Prefetcher(motion, streams, tuning).run();
}

unsigned spreadPrefetches(Function& function, const Tuning& tuning) {
  unsigned count = 0;
  for (BasicBlock& block : function) {
    SmallVector<Instruction*> burst;
    SmallVector<Instruction*> work;
    for (Instruction& instruction : block) {
      if (PatternMatch::match(&instruction, PatternMatch::m_Intrinsic<Intrinsic::prefetch>())) {
        burst.push_back(&instruction);
        work.clear();
      } else {
        work.push_back(&instruction);
      }
    }
    if (burst.size() < tuning.minPrefetchBurst) continue;

    // The second half of the work leaves the last ones time to arrive.
    for (auto [index, prefetch] : enumerate(burst)) {
      prefetch->moveBefore(work[index * work.size() / (2 * burst.size())]->getIterator());
    }
    ++count;
  }
  return count;
}

}  // namespace heddle::compiler
