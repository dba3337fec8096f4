// Estimates the cycles per work-item. The estimate is only meant to rank packet layouts against
// each other and against scalar code.
#pragma once

#include "compiler/cpu/analysis/packet_layout.h"
#include "compiler/cpu/target/target.h"

namespace heddle::compiler {

class CostModel {
 public:
  // `single` must be a packet of one vector.
  CostModel(const WorkItem& item, const PacketLayout& single, const Target& target);

  // Returns the cycles per work-item with `copies` interleaved vectors along each dimension. More
  // vectors hide latency and share the work that does not depend on their dimension, but they need
  // more registers and leave more lanes idle.
  double cycles(const Extent& copies) const;
  double scalarCycles() const;
  // Returns the cycles per work-item for a single vector if only throughput counted, and not
  // latency.
  double busyCycles() const;
  // Returns the instruction-level parallelism of a single vector: how many of its operations could
  // run at once, on average.
  double independentOperations() const;
  // Returns the share of the vector work that goes to gathers and scatters in loops where each
  // work-item runs through a slice of a buffer of its own, as in kernels written for CPUs.
  double shareOnSlices() const;

  // Whether most of the work is on 64-bit values, of which a register holds half as many.
  bool isMostlyWide() const { return wideWork_ > narrowWork_; }

  // Has a bit for each dimension of the position that a value depends on.
  using Dependence = unsigned;
  // Holds an amount for each Dependence. Interleaving along a dimension multiplies only the amounts
  // that depend on it.
  using ByDependence = std::array<double, 8>;

  // A run of code that contains no barrier and crosses no loop boundary.
  struct CodeSection {
    double frequency = 0;
    ByDependence work{};
    ByDependence instructions{};
    // For each dimension, this is the work saved if interleaving along it turns scattered accesses
    // into a transposition.
    std::array<double, 3> transposable{};
    // Holds the number of live registers at each peak of the register pressure.
    std::vector<ByDependence> live;
    double longestPath = 0;
    // This is the latency of the longest loop-carried dependence chain.
    double recurrence = 0;
    double scalarRecurrence = 0;
    // These cycles go to accesses that move to another page in each iteration. Adjacent lanes pay
    // for that together, and scattered ones each for itself.
    double jumps = 0;
    double jumpsOfEachLane = 0;
    double scatteredWork = 0;
    bool hasSlices = false;
    double scalarWork = 0;
    bool isDivergent = false;
    bool isDivergentLoop = false;
  };

 private:
  double cycles(const CodeSection& section, const Extent& copies) const;

  PacketLayout single_;
  const Target* target_;
  std::vector<CodeSection> sections_;
  double wideWork_ = 0;
  double narrowWork_ = 0;
};

}  // namespace heddle::compiler
