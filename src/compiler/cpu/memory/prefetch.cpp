#include "compiler/cpu/memory/prefetch.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "compiler/cpu/analysis/linear_address.h"
#include "compiler/cpu/vectorize/packet_writer.h"
#include "compiler/support/address_space.h"
#include "compiler/support/loop_facts.h"
#include "compiler/support/primitives.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

constexpr std::int64_t kLineSize = 64;
constexpr std::int64_t kJump = 1024;
// About as many misses can be on their way at once.
constexpr unsigned kLinesInFlight = 32;

// For each base of the shape, the offsets of the lines that its slots touch.
std::vector<std::set<std::int64_t>> linesOf(const Shape& shape, SimdLayout layout) {
  const bool isShared = shape.kind == Shape::Kind::Shared;
  std::vector<std::set<std::int64_t>> lines(isShared ? 1 : layout.interleaveFactor);
  for (unsigned slot = 0; slot < layout.slots(); ++slot) {
    lines[isShared ? 0 : slot / layout.lanes].insert(shape.offset(slot) & -kLineSize);
  }
  return lines;
}

bool isBarrier(const Instruction& instruction) {
  return primitiveOf(instruction) == Primitive::Barrier;
}

class Prefetcher {
 public:
  Prefetcher(Function& item, const WorkItem& facts, const PacketLayout& plan,
             const Streams& streams)
      : item_(item),
        facts_(facts),
        plan_(plan),
        streams_(streams),
        flow_(item),
        shapes_(item, flow_, plan.simd, parameterShapes(facts, plan)),
        neighbours_(item, flow_, {.lanes = 2}, thisAndNext()),
        loopFacts_(item),
        hasBarrier_(any_of(instructions(item), isBarrier)) {}

  unsigned run(const Target& target) {
    for (BasicBlock* block : flow_.order()) {
      for (Instruction& access : *block) {
        consider(access);
      }
    }

    SCEVExpander expander(loopFacts_.evolution, "ahead");
    unsigned count = 0;
    for (const Request& request : requests_) {
      // Past the other accesses, which could else not be grouped.
      Instruction* place = request.access;
      while (!place->isTerminator() && !isBarrier(*place)) {
        place = place->getNextNode();
      }
      // After a barrier the misses overlap with the work on this tile.
      const bool isDeferred = isBarrier(*place);
      if (isDeferred) place = place->getNextNode();
      if (!expander.isSafeToExpandAt(request.stride, place)) continue;

      IRBuilder<> builder(place);
      Value* stride = builder.CreateSExt(expander.expandCodeFor(request.stride, nullptr, place),
                                         builder.getInt64Ty());
      // Memory is far, and the second cache can wait for more lines.
      const bool isFar =
          request.loop && (streams_.contains(request.access) ||
                           readsManyRows(getLoadStorePointerOperand(request.access)));
      Value* distance =
          builder.CreateMul(stride, builder.getInt64(prefetchDistance(request, isFar)));
      Value* pointer = builder.CreatePtrAdd(getLoadStorePointerOperand(request.access), distance);
      // That work needs the first cache, but Intel's cores still gain by fetching into it.
      const bool sparesFirstCache = isFar || (isDeferred && !target.isForIntel());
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
    unsigned iterations = (isFar ? 4 : 1) * kLinesInFlight / lines_.lookup(request.loop);
    if (request.loop == nullptr) {
      // Neighbours that share their lines are soon done.
      const std::uint64_t stride =
          cast<SCEVConstant>(request.stride)->getAPInt().abs().getZExtValue();
      if (stride <= kLineSize) iterations = std::max<unsigned>(iterations, 4 * kLineSize / stride);
    }
    return std::clamp(iterations, 1U, 8U);
  }

  // As two lanes: a work-item, and the one in its place in the next pass or group.
  std::vector<Shape> thisAndNext() const {
    std::vector<Shape> shapes(kFirstArgument, Shape::uniform());
    if (facts_.positions == Positions::Global) {
      shapes[kPosition + plan_.order[0]].offsets = {0, plan_.extent[plan_.order[0]]};
    } else if (facts_.groupSize) {
      shapes[kGroupId].offsets = {0, 1};
      shapes[kOrigin].offsets = {0, (*facts_.groupSize)[0]};
    }
    return shapes;
  }

  void consider(Instruction& access) {
    Value* pointer = getLoadStorePointerOperand(&access);
    if (pointer == nullptr || pointer->getType()->getPointerAddressSpace() != kGlobalSpace) return;
    if (access.hasMetadata(LLVMContext::MD_nontemporal)) return;
    const Shape shape = shapes_.of(pointer);
    if (!shape.isAffine() || shape.isUniform()) return;

    const Loop* loop = loopFacts_.loops.getLoopFor(access.getParent());
    const bool isMasked = !shapes_.isConvergent(access.getParent());
    const SCEV* stride = loop ? strideInLoop(pointer, *loop, isMasked) : strideToNeighbour(access);
    if (stride == nullptr) return;

    const LinearAddress address = canonicalAddress(pointer, true);
    const bool isCovered = any_of(requests_, [&](const Request& other) {
      return other.address.root == address.root && other.address.terms == address.terms &&
             std::abs(other.address.constant - address.constant) < kLineSize;
    });
    unsigned lines = 0;
    for (const auto& offsets : linesOf(shape, plan_.simd)) {
      lines += offsets.size();
    }
    if (isCovered || lines_[loop] + lines > 4 * kLinesInFlight) return;

    lines_[loop] += lines;
    requests_.push_back({&access, loop, stride, address});
  }

  // More of them than the processor's own prefetcher can follow.
  bool readsManyRows(const Value* pointer) const {
    return plan_.simd.slots() >= kLinesInFlight && std::abs(shapes_.of(pointer).offset(1)) >= kJump;
  }

  const SCEV* strideInLoop(Value* pointer, const Loop& loop, bool isMasked) {
    const SCEV* stride = loopFacts_.strideOf(pointer, loop);
    const auto* constant = dyn_cast_or_null<SCEVConstant>(stride);
    // Between two barriers the whole group takes its turn, on many rows at once.
    const bool hasBarrier =
        any_of(loop.blocks(), [](const BasicBlock* block) { return any_of(*block, isBarrier); });
    // The processor fetches short steps ahead by itself, but Zen 5 does not under a loop's mask.
    const std::int64_t least =
        hasBarrier || isMasked || readsManyRows(pointer) ? kLineSize / 2 : kJump;
    return constant && constant->getAPInt().abs().ult(least) ? nullptr : stride;
  }

  const SCEV* strideToNeighbour(Instruction& access) {
    const Shape shape = neighbours_.of(getLoadStorePointerOperand(&access));
    const Extent block = facts_.groupSize.value_or(plan_.extent);
    // Each work-item may well have some dozen bytes of a stream.
    const std::int64_t streamed = std::int64_t{block[plan_.order[0]]} * kLineSize;
    // The processor's own prefetcher rests while a group computes between its barriers, and falls
    // behind a stream from memory of which each pass reads many lines at once.
    const bool isUnforeseen = isa<LoadInst>(access) && (hasBarrier_ || streams_.contains(&access));
    // However narrow a tile is, each of its rows is a stream of its own.
    const bool isTile =
        isUnforeseen && hasBarrier_ && streams_.contains(&access) && block[plan_.order[1]] > 1;
    const std::int64_t least = isTile         ? kLineSize / 8
                               : isUnforeseen ? kLineSize
                                              : std::max(4 * kJump, streamed);
    if (!shape.isAffine() || std::abs(shape.offset(1)) <= least) return nullptr;
    return loopFacts_.evolution.getConstant(Type::getInt64Ty(item_.getContext()), shape.offset(1),
                                            true);
  }

  Function& item_;
  const WorkItem& facts_;
  const PacketLayout& plan_;
  const Streams& streams_;
  ControlFlow flow_;
  ShapeAnalysis shapes_;
  ShapeAnalysis neighbours_;
  LoopFacts loopFacts_;
  bool hasBarrier_;
  std::vector<Request> requests_;
  DenseMap<const Loop*, unsigned> lines_;
};

}  // namespace

unsigned insertPrefetches(Function& item, const WorkItem& facts, const PacketLayout& plan,
                          const Streams& streams, const Target& target) {
  return Prefetcher(item, facts, plan, streams).run(target);
}

void writePrefetch(PacketWriter& writer, CallInst& prefetch) {
  Value* pointer = prefetch.getArgOperand(0);
  const Shape shape = writer.shapes.of(pointer);
  if (!shape.isAffine()) return;

  for (const auto& [vectorIndex, offsets] : enumerate(linesOf(shape, writer.layout))) {
    for (const std::int64_t offset : offsets) {
      Instruction* copy = prefetch.clone();
      copy->setOperand(0, writer.builder.CreatePtrAdd(writer.scalar(pointer, vectorIndex),
                                                      writer.builder.getInt64(offset)));
      writer.builder.Insert(copy);
    }
  }
}

unsigned spreadPrefetches(Function& function) {
  constexpr std::size_t kLeastBurst = 8;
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
    if (burst.size() < kLeastBurst) continue;

    // The second half of the work leaves the last ones time to arrive.
    for (auto [index, prefetch] : enumerate(burst)) {
      prefetch->moveBefore(work[index * work.size() / (2 * burst.size())]->getIterator());
    }
    ++count;
  }
  return count;
}

}  // namespace heddle::compiler
