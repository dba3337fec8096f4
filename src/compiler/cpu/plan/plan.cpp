#include "compiler/cpu/plan/plan.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include <bit>

#include "compiler/cpu/analysis/shape_analysis.h"
#include "compiler/cpu/item/waiting.h"
#include "compiler/cpu/loops/if_conversion.h"
#include "compiler/cpu/loops/unroll.h"
#include "compiler/cpu/plan/cost_model.h"
#include "compiler/cpu/target/target.h"
#include "compiler/lowering/real_calls.h"
#include "compiler/support/optimizer.h"
#include "compiler/support/stages.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

// Past this, a copy for each lane no longer fits any cache.
constexpr std::uint64_t kMaxPrivateSize = 32 << 10;
// Past this many instructions, a second copy of the code costs more time than it saves.
constexpr unsigned kMaxDuplicatedSize = 1500;
// The cost model may overrate vectors this much, since it knows neither the data nor the caches.
constexpr double kMaxModelError = 8;
// By the model, plain arithmetic gains 0.5 for each lane.
constexpr double kSafeSpeedUpPerLane = 0.375;
// A processor overlaps consecutive passes of fewer instructions by itself.
constexpr unsigned kShortestLongChain = 200;

std::uint64_t privateSize(const Function& item) {
  std::uint64_t size = 0;
  for (const Instruction& instruction : instructions(item)) {
    if (const auto* variable = dyn_cast<AllocaInst>(&instruction)) {
      size += variable->getAllocationSize(item.getDataLayout()).value_or(TypeSize::getZero());
    }
  }
  return size;
}

// The largest block of at most `slots` work-items that tiles `range`.
Extent blockWithin(const Extent& range, const Extent& order, unsigned slots) {
  Extent extent{1, 1, 1};
  for (const unsigned dimension : order) {
    extent[dimension] = std::min(slots, 1U << std::countr_zero(range[dimension]));
    slots /= extent[dimension];
  }
  return extent;
}

unsigned volume(const Extent& extent) {
  return extent[0] * extent[1] * extent[2];
}

std::string describe(const PacketLayout& plan) {
  return fmt::format("{} along {} in {} of {}{}", fmt::join(plan.extent, "x"), plan.order[0],
                     plan.simd.interleaveFactor, plan.simd.lanes, plan.isMasked ? ", masked" : "");
}

void report(const PacketLayout& plan, double cycles) {
  if (raw_ostream* output = stageOutput("plan")) {
    *output << fmt::format("  {}: {:.2f} cycles\n", describe(plan), cycles);
  }
}

class Planner {
 public:
  Planner(const WorkItem& item, unsigned subGroupSize, const Target& target)
      : item_(item),
        target_(target),
        range_(positionRange(item)),
        single_(
            singleVector({0, 1, 2}, item.traits.usesSubGroups ? subGroupSize : target.lanes())) {}

  const PacketLayout& single() const { return single_; }
  void measureAgain() { model_ = measure(single_); }

  // Their number, and the dimension that they run along.
  void chooseLanes() {
    model_ = measure(single_);
    if (model_->isMostlyWide() && target_.lanes() > 4) {
      single_ = singleVector(single_.order, single_.simd.lanes / 2);
      measureAgain();
    }

    for (const Extent& order : {Extent{1, 0, 2}, Extent{2, 0, 1}}) {
      if (item_.function->getArg(kPosition + order[0])->use_empty()) continue;
      const PacketLayout other = singleVector(order, single_.simd.lanes);
      CostModel model = measure(other);
      if (cheapest(model, other).cycles > 0.8 * cheapest(*model_, single_).cycles) continue;
      single_ = other;
      model_ = std::move(model);
    }
  }

  Plan finish() const {
    const Choice best = model_ ? cheapest(*model_, single_) : Choice{single_};
    if (!model_) return withEdges(best.plan);

    const double scalarCycles = model_->scalarCycles();
    const double vectorCycles = best.cycles / shareOfCoresUsed(best.plan);
    report(PacketLayout{}, scalarCycles);
    if (isLongArithmetic(best.plan, *model_)) {
      const std::optional<PacketLayout> wider = widerCandidate(best.plan, *model_);
      Plan plan = withEdges(item_.isCandidate && wider ? *wider : best.plan);
      plan.hasCandidate = wider.has_value();
      // Masks cost it next to nothing, so a pass without them is not worth compiling as well.
      const bool isLong = item_.function->getInstructionCount() > kMaxDuplicatedSize;
      if (isLong && plan.unmasked && plan.masked && plan.unmasked->simd.interleaveFactor == 1)
        plan.unmasked.reset();
      return plan;
    }

    // With a few work-items, such as one for each core, a kernel brings its own vectors.
    const bool favoursScalar = waste(best.plan) >= 4 || scalarCycles < 0.8 * vectorCycles;
    Plan plan = favoursScalar != item_.isCandidate ? Plan{.unmasked = PacketLayout{}}
                                                   : withEdges(best.plan);
    plan.hasCandidate = scalarCycles < kMaxModelError * vectorCycles;
    return plan;
  }

 private:
  // Scalar code has no chance against it.
  bool isLongArithmetic(const PacketLayout& plan, const CostModel& model) const {
    const double speedUp =
        model.scalarCycles() * shareOfCoresUsed(plan) / (model.busyCycles() * waste(plan));
    return speedUp >= kSafeSpeedUpPerLane * plan.simd.lanes &&
           item_.function->getInstructionCount() >= kShortestLongChain;
  }

  // The open question is whether few parts hide the latency of long chains. That differs between
  // processors, and more parts may spill.
  std::optional<PacketLayout> widerCandidate(const PacketLayout& plan,
                                             const CostModel& model) const {
    if (plan.simd.interleaveFactor > 2) return std::nullopt;
    // With twice the work that the processor can start, there is no latency left to hide.
    if (plan.simd.interleaveFactor * model.independentOperations() >=
        2 * target_.operationsInFlight())
      return std::nullopt;
    const unsigned along = plan.extent[plan.order[0]] / single_.extent[plan.order[0]];
    return repeated(single_, 2 * plan.simd.interleaveFactor, 2 * along);
  }

  // Of `parts` copies, `along` lie along the lanes. Nothing if that does not fit.
  std::optional<PacketLayout> repeated(const PacketLayout& single, unsigned interleaveFactor,
                                       unsigned along) const {
    PacketLayout plan = single;
    plan.simd.interleaveFactor = interleaveFactor;
    plan.extent[single.order[0]] *= along;
    plan.extent[single.order[1]] *= interleaveFactor / along;
    // The slots of a part must be consecutive.
    const bool keepsVectors =
        single.extent[single.order[2]] == 1 && (along == 1 || single.extent[single.order[1]] == 1);
    return keepsVectors && fits(plan) ? std::optional(plan) : std::nullopt;
  }

  Plan withEdges(const PacketLayout& plan) const {
    if (plan.isMasked) return {.masked = plan};
    if (range_) return {.unmasked = plan};
    return {plan, row(single_.order, single_.simd.lanes, true)};
  }

  // A pass runs on one core, where its work-items might have had one each.
  double shareOfCoresUsed(const PacketLayout& plan) const {
    const auto& global = item_.globalSize;
    if (!global || item_.traits.usesGroups) return 1;

    const std::uint64_t items = (*global)[0] * (*global)[1] * (*global)[2];
    const std::uint64_t cores = std::min<std::uint64_t>(item_.computeUnits, items);
    const std::uint64_t packets = divideCeil(items, volume(plan.extent));
    return static_cast<double>(std::min(cores, packets)) / static_cast<double>(cores);
  }

  struct Choice {
    PacketLayout plan;
    double cycles = 0;
  };

  static PacketLayout row(const Extent& order, unsigned lanes, bool isMasked) {
    PacketLayout plan{.order = order, .simd = {lanes, 1}, .isMasked = isMasked};
    plan.extent[order[0]] = lanes;
    return plan;
  }

  PacketLayout singleVector(const Extent& order, unsigned lanes) const {
    if (range_) {
      const Extent extent = blockWithin(*range_, order, lanes);
      return volume(extent) < lanes ? row(order, lanes, true)
                                    : PacketLayout{extent, order, {lanes, 1}};
    }
    const bool isLong = !item_.isHot && item_.function->getInstructionCount() > kMaxDuplicatedSize;
    return row(order, lanes, item_.traits.hasBarrier || item_.traits.usesSubGroups || isLong);
  }

  CostModel measure(const PacketLayout& single) const {
    return {item_, ControlFlow(*item_.function), single, target_};
  }

  // How many work-items there are along a dimension, if that is known.
  std::optional<std::uint64_t> length(unsigned dimension) const {
    if (range_) return (*range_)[dimension];
    if (item_.globalSize && !item_.traits.usesGroups) return (*item_.globalSize)[dimension];
    return std::nullopt;
  }

  bool fits(const PacketLayout& plan) const {
    const unsigned interleaveFactor = plan.simd.interleaveFactor;
    if (!item_.optimizations->allows("interleaving")) return false;
    const unsigned size = item_.function->getInstructionCount();
    if (interleaveFactor * size > (item_.isHot ? 24000 : 8000)) return false;
    if (item_.traits.usesSubGroups || interleaveFactor * privateSize(*item_.function) > 2048)
      return false;
    if (plan.isMasked && (item_.traits.usesGroups || plan.extent[plan.order[1]] > 1)) return false;

    for (const unsigned dimension : plan.order) {
      const unsigned extent = plan.extent[dimension];
      if (range_ && (*range_)[dimension] % extent != 0) return false;
      // Unknown lengths are assumed to be modest, and groups to be small.
      const unsigned assumed = dimension != plan.order[0] ? 1 : item_.traits.usesGroups ? 32 : 64;
      if (extent > length(dimension).value_or(assumed)) return false;
    }
    // Every core needs work.
    const auto& global = item_.globalSize;
    return range_ || !global ||
           (*global)[0] * (*global)[1] * (*global)[2] >= 32 * volume(plan.extent);
  }

  // Accounts for the lanes that idle, and the slower passes at the edges.
  double waste(const PacketLayout& plan) const {
    const std::optional<std::uint64_t> width = length(plan.order[0]);
    if (!width || (range_ && !plan.isMasked)) return 1;

    const auto lanes = static_cast<double>(alignTo(*width, plan.simd.lanes));
    const double atEdges = std::min(1.0, plan.extent[plan.order[0]] / lanes);
    return lanes / static_cast<double>(*width) * (1 + (0.4 * atEdges));
  }

  Choice cheapest(const CostModel& model, const PacketLayout& single) const {
    Choice best{single, model.cycles({1, 1, 1}) * waste(single)};
    report(single, best.cycles);
    for (unsigned interleaveFactor = 2; interleaveFactor <= kMaxInterleaveFactor;
         interleaveFactor *= 2) {
      // More code must earn its keep, and much more must earn a lot.
      const bool isLong =
          interleaveFactor * item_.function->getInstructionCount() > (item_.isHot ? 3000 : 200);
      double limit = (isLong ? 0.75 : 0.96) * best.cycles;
      for (unsigned along = interleaveFactor; along >= 1; along /= 2) {
        const std::optional<PacketLayout> plan = repeated(single, interleaveFactor, along);
        if (!plan) continue;

        Extent copies{};
        std::ranges::transform(plan->extent, single.extent, copies.begin(), std::divides());
        const double cycles = model.cycles(copies) * waste(*plan);
        report(*plan, cycles);
        if (cycles >= limit) continue;
        best = {*plan, cycles};
        limit = 0.99 * cycles;
      }
    }
    return best;
  }

  static constexpr unsigned kMaxInterleaveFactor = 16;

  const WorkItem& item_;
  const Target& target_;
  std::optional<Extent> range_;
  PacketLayout single_;
  std::optional<CostModel> model_;
};

void ifConvert(const WorkItem& item, const PacketLayout& single, Optimizer& optimizer) {
  Function& function = *item.function;
  const ControlFlow flow(function);
  const ShapeAnalysis shapes(function, flow, single.simd, parameterShapes(item, single));
  if (!item.optimizations->run("if-conversion",
                               [&] { return ifConvertShortBranches(flow, shapes); }))
    return;
  optimizer.run(function, "combine");
  normalizeControlFlow(function, optimizer);
}

Plan choosePlan(const WorkItem& item, unsigned subGroupSize, const Target& target,
                Optimizer& optimizer) {
  Function& function = *item.function;
  if (mustBeScalar(item)) return {.unmasked = PacketLayout{}};

  normalizeControlFlow(function, optimizer);
  Planner planner(item, subGroupSize, target);
  if (item.traits.usesSubGroups) return planner.finish();

  ifConvert(item, planner.single(), optimizer);
  planner.chooseLanes();
  if (unrollForRows(item, planner.single(), optimizer)) planner.measureAgain();
  return planner.finish();
}

}  // namespace

bool hasLargePrivateArrays(const Function& item) {
  std::uint64_t size = privateSize(item);
  for (const Function* callee : realCallees(item)) {
    size += privateSize(*callee);
  }
  return size > kMaxPrivateSize;
}

std::optional<Extent> positionRange(const WorkItem& item) {
  if (item.groupSize && item.positions == Positions::Linear)
    return Extent{volume(*item.groupSize), 1, 1};
  return item.groupSize;
}

bool mustBeScalar(const WorkItem& item) {
  if (item.traits.usesSubGroups) return false;
  if (!item.optimizations->allows("vectorization")) return true;
  const auto& global = item.globalSize;
  const bool isAlone = (item.groupSize && volume(*item.groupSize) == 1) ||
                       (global && (*global)[0] * (*global)[1] * (*global)[2] == 1);
  return isAlone || hasLargePrivateArrays(*item.function) || waitsForOthers(*item.function);
}

std::vector<Shape> parameterShapes(const WorkItem& item, const PacketLayout& plan) {
  const ShapeAlgebra algebra(plan.simd, 32);
  const std::optional<Extent> range = positionRange(item);
  std::vector<Shape> shapes(kSlot + 1, Shape::uniform());

  unsigned step = 1;
  for (const unsigned dimension : plan.order) {
    Shape& shape = shapes[kPosition + dimension];
    const unsigned extent = plan.extent[dimension];
    for (unsigned slot = 0; slot < plan.simd.slots(); ++slot) {
      shape.offsets.push_back(slot / step % extent);
    }
    step *= extent;

    // Global ids start anywhere, but the loop over whole passes aligns them along the lanes.
    const bool isAligned =
        item.positions != Positions::Global || (!plan.isMasked && dimension == plan.order[0]);
    if (isAligned) shape.knownBits = std::countr_zero(extent);
    if (range && (*range)[dimension] <= extent) shape.knownBits = 64;
    shape = algebra.normalize(shape);
  }

  shapes[kSlot] = Shape::slots(plan.simd.slots());
  return shapes;
}

bool unrollForRows(const WorkItem& item, const PacketLayout& single, Optimizer& optimizer) {
  Function& function = *item.function;
  const ControlFlow flow(function);
  const ShapeAnalysis shapes(function, flow, single.simd, parameterShapes(item, single));
  if (!item.optimizations->run("row-unrolling",
                               [&] { return unrollRowLoops(function, shapes, optimizer); }))
    return false;
  normalizeControlFlow(function, optimizer);
  return true;
}

Plan makePlan(const WorkItem& item, unsigned subGroupSize, const Target& target,
              Optimizer& optimizer) {
  const Plan plan = choosePlan(item, subGroupSize, target, optimizer);
  if (!plan.isScalar()) item.optimizations->fires("vectorization");
  if (plan.largest().simd.interleaveFactor > 1) item.optimizations->fires("interleaving");
  for (const std::optional<PacketLayout>& packet : {plan.unmasked, plan.masked}) {
    raw_ostream* output = stageOutput("plan");
    if (packet && output) *output << item.function->getName() << ": " << describe(*packet) << '\n';
  }
  return plan;
}

}  // namespace heddle::compiler
