// Chooses a Plan by the cost model. It only reads the item. The pipeline may rewrite that between
// the planner's steps, to suit what has been chosen so far.
#pragma once

#include <optional>

#include "compiler/cpu/plan/cost_model.h"
#include "compiler/cpu/plan/plan.h"

namespace heddle::compiler {

class Planner {
 public:
  // The item has normalized control flow.
  Planner(const WorkItem& item, unsigned subGroupSize, const Target& target);

  // A packet of one vector, as chosen so far.
  const PacketLayout& single() const { return single_; }

  // Chooses the number of lanes, and the dimension that they run along. Not for a kernel with
  // sub-groups, which fix both.
  void chooseLanes();
  // For when the item has changed since then.
  void measureAgain();
  // Chooses the interleave factor, and whether to use vectors at all.
  Plan finish() const;

 private:
  struct Choice {
    PacketLayout packet;
    double cycles = 0;
  };

  Plan choose() const;
  PacketLayout singleVector(const Extent& order, unsigned lanes) const;
  Choice cheapest(const CostModel& model, const PacketLayout& single) const;
  std::optional<PacketLayout> interleaved(const PacketLayout& single, unsigned factor,
                                          unsigned along) const;
  bool fits(const PacketLayout& packet) const;
  Plan withEdges(const PacketLayout& packet) const;

  bool isLongArithmetic(const PacketLayout& packet, const CostModel& model) const;
  std::optional<PacketLayout> widerCandidate(const PacketLayout& packet,
                                             const CostModel& model) const;

  std::optional<std::uint64_t> length(unsigned dimension) const;
  double waste(const PacketLayout& packet) const;
  double shareOfCoresUsed(const PacketLayout& packet) const;

  const WorkItem& item_;
  const Target& target_;
  const Tuning& tuning_;
  std::optional<Extent> range_;
  PacketLayout single_;
  std::optional<CostModel> model_;
};

// Prints it for `--print-stage=plan`.
void reportPlan(const WorkItem& item, const Plan& plan);

}  // namespace heddle::compiler
