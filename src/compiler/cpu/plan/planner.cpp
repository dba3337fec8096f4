#include "compiler/cpu/plan/planner.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/IR/Function.h>
#include <llvm/Support/raw_ostream.h>

#include <bit>

#include "compiler/support/budgets.h"
#include "compiler/support/stages.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

// Returns the largest block of at most `slots` work-items that tiles `range`.
Extent blockWithin(const Extent& range, const Extent& order, unsigned slots) {
  Extent extent{1, 1, 1};
  for (const unsigned dimension : order) {
    extent[dimension] = std::min(slots, 1U << std::countr_zero(range[dimension]));
    slots /= extent[dimension];
  }
  return extent;
}

PacketLayout row(const Extent& order, unsigned lanes, bool isMasked) {
  PacketLayout packet{.order = order, .simd = {lanes, 1}, .isMasked = isMasked};
  packet.extent[order[0]] = lanes;
  return packet;
}

std::string describe(const PacketLayout& packet) {
  return fmt::format("{} along {} in {} of {}{}", fmt::join(packet.extent, "x"), packet.order[0],
                     packet.simd.interleaveFactor, packet.simd.lanes,
                     packet.isMasked ? ", masked" : "");
}

void report(const PacketLayout& packet, double cycles) {
  if (raw_ostream* output = stageOutput("plan")) {
    *output << fmt::format("  {}: {:.2f} cycles\n", describe(packet), cycles);
  }
}

}  // namespace

Planner::Planner(const WorkItem& item, unsigned subGroupSize, const Target& target)
    : item_(item),
      target_(target),
      tuning_(target.tuning()),
      range_(positionRange(item)),
      single_(singleVector({0, 1, 2}, item.traits.usesSubGroups ? subGroupSize : target.lanes())) {}

void Planner::measureAgain() {
  model_.emplace(item_, single_, target_);
}

void Planner::chooseLanes() {
  measureAgain();
  if (model_->isMostlyWide() && target_.lanes() > 4) {
    single_ = singleVector(single_.order, single_.simd.lanes / 2);
    measureAgain();
  }

  for (const Extent& order : {Extent{1, 0, 2}, Extent{2, 0, 1}}) {
    if (item_.function->getArg(kPosition + order[0])->use_empty()) continue;
    const PacketLayout other = singleVector(order, single_.simd.lanes);
    CostModel model(item_, other, target_);
    const double limit = tuning_.otherDimensionShare * cheapest(*model_, single_).cycles;
    if (cheapest(model, other).cycles > limit) continue;
    single_ = other;
    model_ = std::move(model);
  }
}

Plan Planner::finish() const {
  const Plan plan = choose();
  if (!plan.isScalar()) item_.optimizations->fires("vectorization");
  if (plan.largest().simd.interleaveFactor > 1) item_.optimizations->fires("interleaving");
  return plan;
}

Plan Planner::choose() const {
  if (!model_) return withEdges(single_);

  const Choice best = cheapest(*model_, single_);
  const double scalarCycles = model_->scalarCycles();
  const double vectorCycles = best.cycles * (1 + (tuning_.slicePenalty * model_->shareOnSlices())) /
                              shareOfCoresUsed(best.packet);
  report(PacketLayout{}, scalarCycles);
  if (isLongArithmetic(best.packet, *model_)) {
    const std::optional<PacketLayout> wider = widerCandidate(best.packet, *model_);
    Plan plan = withEdges(item_.isCandidate && wider ? *wider : best.packet);
    plan.hasCandidate = wider.has_value();
    // Masks cost such code almost nothing, so an unmasked packet is not worth its build time.
    const bool isLong = item_.function->getInstructionCount() > kMaxDuplicatedSize;
    if (isLong && plan.unmasked && plan.masked && plan.unmasked->simd.interleaveFactor == 1)
      plan.unmasked.reset();
    return plan;
  }

  // Vectors win a close call, unless the code is so long that they would take much longer to build.
  const bool isLong = item_.function->getInstructionCount() > kMaxDuplicatedSize;
  const double share = isLong ? 1 / tuning_.scalarShare : tuning_.scalarShare;
  // A kernel that is launched with few work-items, such as one per core, has its parallelism within
  // each work-item.
  const bool favoursScalar = waste(best.packet) >= 4 || scalarCycles < share * vectorCycles;
  Plan plan = favoursScalar != item_.isCandidate ? Plan::scalar() : withEdges(best.packet);
  plan.hasCandidate = scalarCycles < tuning_.maxModelError * vectorCycles;
  return plan;
}

PacketLayout Planner::singleVector(const Extent& order, unsigned lanes) const {
  if (range_) {
    const Extent extent = blockWithin(*range_, order, lanes);
    return volume(extent) < lanes ? row(order, lanes, true)
                                  : PacketLayout{extent, order, {lanes, 1}};
  }
  const bool isLong = !item_.isHot && item_.function->getInstructionCount() > kMaxDuplicatedSize;
  return row(order, lanes, item_.traits.hasBarrier || item_.traits.usesSubGroups || isLong);
}

Planner::Choice Planner::cheapest(const CostModel& model, const PacketLayout& single) const {
  Choice best{single, model.cycles({1, 1, 1}) * waste(single)};
  report(single, best.cycles);
  for (unsigned factor = 2; factor <= kMaxInterleaveFactor; factor *= 2) {
    // A higher factor means more code, so it must gain something, and it must gain a lot once the
    // code is long.
    const bool isLong =
        factor * item_.function->getInstructionCount() > kCheapInterleavedSize(item_.isHot);
    double limit =
        (isLong ? tuning_.costlyInterleavingShare : tuning_.cheapInterleavingShare) * best.cycles;
    for (unsigned along = factor; along >= 1; along /= 2) {
      const std::optional<PacketLayout> packet = interleaved(single, factor, along);
      if (!packet) continue;

      Extent copies{};
      std::ranges::transform(packet->extent, single.extent, copies.begin(), std::divides());
      const double cycles = model.cycles(copies) * waste(*packet);
      report(*packet, cycles);
      if (cycles >= limit) continue;
      best = {*packet, cycles};
      limit = 0.99 * cycles;
    }
  }
  return best;
}

// Returns a packet of `factor` vectors, with `along` of them side by side in the lanes' dimension,
// or nothing if that does not fit.
std::optional<PacketLayout> Planner::interleaved(const PacketLayout& single, unsigned factor,
                                                 unsigned along) const {
  PacketLayout packet = single;
  packet.simd.interleaveFactor = factor;
  packet.extent[single.order[0]] *= along;
  packet.extent[single.order[1]] *= factor / along;
  // The slots of each vector must stay consecutive.
  const bool keepsVectors =
      single.extent[single.order[2]] == 1 && (along == 1 || single.extent[single.order[1]] == 1);
  return keepsVectors && fits(packet) ? std::optional(packet) : std::nullopt;
}

bool Planner::fits(const PacketLayout& packet) const {
  const unsigned factor = packet.simd.interleaveFactor;
  if (!item_.optimizations->allows("interleaving")) return false;
  const unsigned size = item_.function->getInstructionCount();
  if (factor * size > kMaxInterleavedSize(item_.isHot)) return false;
  if (item_.traits.usesSubGroups ||
      factor * privateSize(*item_.function) > tuning_.maxInterleavedPrivateSize)
    return false;
  if (packet.isMasked && (item_.traits.usesGroups || packet.extent[packet.order[1]] > 1))
    return false;

  for (const unsigned dimension : packet.order) {
    const unsigned extent = packet.extent[dimension];
    if (range_ && (*range_)[dimension] % extent != 0) return false;
    // Unknown lengths are assumed to be modest, and groups to be small and flat.
    const bool isUsed = !item_.function->getArg(kPosition + dimension)->use_empty();
    const unsigned rows = isUsed && !item_.traits.usesGroups ? 4 : 1;
    const unsigned assumed = dimension != packet.order[0] ? rows
                             : item_.traits.usesGroups    ? 32
                                                          : 64;
    if (extent > length(dimension).value_or(assumed)) return false;
  }
  // There must be enough packets to keep every core busy.
  const auto& global = item_.globalSize;
  return range_ || !global ||
         (*global)[0] * (*global)[1] * (*global)[2] >= 32 * volume(packet.extent);
}

Plan Planner::withEdges(const PacketLayout& packet) const {
  if (packet.isMasked) return {.masked = packet};
  if (range_) return {.unmasked = packet};
  return {packet, row(single_.order, single_.simd.lanes, true)};
}

// Whether the kernel is long and vectorizes so well that scalar code is not worth timing.
bool Planner::isLongArithmetic(const PacketLayout& packet, const CostModel& model) const {
  const double speedUp =
      model.scalarCycles() * shareOfCoresUsed(packet) / (model.busyCycles() * waste(packet));
  return speedUp >= tuning_.safeSpeedUpPerLane * packet.simd.lanes &&
         model.shareOnSlices() <= tuning_.maxShareOnSlices &&
         item_.function->getInstructionCount() >= tuning_.minLongArithmeticSize;
}

// Returns a candidate with twice the interleave factor, if one is worth timing. Whether one or two
// vectors hide the latency of long dependence chains differs between processors, and more may
// spill.
std::optional<PacketLayout> Planner::widerCandidate(const PacketLayout& packet,
                                                    const CostModel& model) const {
  if (packet.simd.interleaveFactor > 2) return std::nullopt;
  // With twice as many independent operations as a core can have in flight, no latency is left to
  // hide.
  if (packet.simd.interleaveFactor * model.independentOperations() >=
      2 * tuning_.operationsInFlight)
    return std::nullopt;
  const unsigned along = packet.extent[packet.order[0]] / single_.extent[packet.order[0]];
  return interleaved(single_, 2 * packet.simd.interleaveFactor, 2 * along);
}

// Returns the number of work-items along a dimension, if it is known.
std::optional<std::uint64_t> Planner::length(unsigned dimension) const {
  if (range_) return (*range_)[dimension];
  if (item_.globalSize && !item_.traits.usesGroups) return (*item_.globalSize)[dimension];
  return std::nullopt;
}

// Returns the factor by which idle lanes and the slower masked packets at the edges raise the cost.
double Planner::waste(const PacketLayout& packet) const {
  const std::optional<std::uint64_t> width = length(packet.order[0]);
  if (!width || (range_ && !packet.isMasked)) return 1;

  const auto lanes = static_cast<double>(alignTo(*width, packet.simd.lanes));
  const double atEdges = std::min(1.0, packet.extent[packet.order[0]] / lanes);
  return lanes / static_cast<double>(*width) * (1 + (0.4 * atEdges));
}

// A packet runs on one core, so a small launch may use fewer cores than it would as scalar code.
double Planner::shareOfCoresUsed(const PacketLayout& packet) const {
  const auto& global = item_.globalSize;
  if (!global || item_.traits.usesGroups) return 1;

  const std::uint64_t items = (*global)[0] * (*global)[1] * (*global)[2];
  const std::uint64_t cores = std::min<std::uint64_t>(item_.computeUnits, items);
  const std::uint64_t packets = divideCeil(items, volume(packet.extent));
  return static_cast<double>(std::min(cores, packets)) / static_cast<double>(cores);
}

void reportPlan(const WorkItem& item, const Plan& plan) {
  for (const std::optional<PacketLayout>& packet : {plan.unmasked, plan.masked}) {
    raw_ostream* output = stageOutput("plan");
    if (packet && output) *output << item.function->getName() << ": " << describe(*packet) << '\n';
  }
}

}  // namespace heddle::compiler
