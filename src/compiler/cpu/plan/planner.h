// Chooses a Plan with the cost model. The planner never changes the work-item function, but the
// pipeline may rewrite it between the planner's calls, to suit what has been chosen so far.
#pragma once

#include <optional>

#include "compiler/cpu/plan/cost_model.h"
#include "compiler/cpu/plan/plan.h"

namespace heddle::compiler {

class Planner {
 public:
  // The work-item function must have normalized control flow.
  Planner(const WorkItem& item, unsigned subGroupSize, const Target& target);

  // Returns the single-vector layout that has been chosen so far.
  const PacketLayout& single() const { return single_; }

  // Chooses the number of lanes and the dimension that they run along. It must not be called for a
  // kernel that uses sub-groups, which fix both.
  void chooseLanes();
  // Rebuilds the cost model after the work-item function has changed.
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

// Prints the plan for `--print-stage=plan`.
void reportPlan(const WorkItem& item, const Plan& plan);

}  // namespace heddle::compiler
