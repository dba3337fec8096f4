// A rough guess at the cycles that a work-item takes, good enough to rank the ways to run it.
#pragma once

#include "compiler/cpu/analysis/packet_layout.h"
#include "compiler/cpu/target/target.h"

namespace heddle::compiler {

class CostModel {
 public:
  // `single` is a pass of one part.
  CostModel(const WorkItem& item, const PacketLayout& single, const Target& target);

  // With the pass repeated `copies` times along each dimension. More parts hide latency and share
  // what does not depend on their dimension, but need more registers and waste more idle lanes.
  double cycles(const Extent& copies) const;
  double scalarCycles() const;
  // For one part, if it never had to wait.
  double busyCycles() const;
  // How many of one part's operations could run at a time, on average.
  double independentOperations() const;

  // Whether most of the work is on 64-bit values, of which a register holds half as many.
  bool isMostlyWide() const { return wideWork_ > narrowWork_; }

  // A bit for each dimension of the position that something depends on.
  using Dependence = unsigned;
  // An amount for each Dependence. One that does not depend on a dimension is not repeated along
  // it.
  using ByDependence = std::array<double, 8>;

  // Code between barriers and the boundaries of loops.
  struct CodeSection {
    double frequency = 0;
    ByDependence work{};
    ByDependence instructions{};
    // What is saved if scattered lanes find their neighbours' elements along a dimension.
    std::array<double, 3> transposable{};
    // The registers at each point where their number peaks.
    std::vector<ByDependence> live;
    double longestPath = 0;
    // The longest chain from one step of a loop to the next.
    double recurrence = 0;
    double scalarRecurrence = 0;
    // For accesses that jump to another page with each iteration.
    double jumps = 0;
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
