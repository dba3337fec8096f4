// Tracks which optimizations of protocol/optimizations.h are enabled, and how often each has fired.
#pragma once

#include <array>
#include <string>

#include "protocol/optimizations.h"

namespace heddle::compiler {

class Optimizations {
 public:
  using Optimization = protocol::Optimization;

  explicit Optimizations(protocol::OptimizationSet disabled) : disabled_(disabled) {}

  bool allows(Optimization which) const { return (disabled_ & which.bit()) == 0; }

  // Call this once an optimization's preconditions hold. Returns whether it is enabled, and if so
  // counts it as fired.
  bool fires(Optimization which) {
    return run(which, [] { return 1; });
  }

  // Calls `transform`, which returns how often it fired, unless the optimization is disabled.
  // Returns whether it fired at all.
  template <typename Transform>
  bool run(Optimization which, Transform transform) {
    const unsigned count = allows(which) ? transform() : 0;
    counts_[which.index()] += count;
    return count != 0;
  }

  bool hasFired(Optimization which) const { return counts_[which.index()] != 0; }
  protocol::OptimizationSet fired() const;

  // Returns text such as "unrolling (2), vectorization (1)".
  std::string describe() const;

 private:
  protocol::OptimizationSet disabled_;
  std::array<unsigned, protocol::kOptimizations.size()> counts_{};
};

}  // namespace heddle::compiler
