// The compiler's side of protocol/optimizations.h: which ones may act, and how often each has.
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

  // For one that has found its preconditions met: whether it may act. If so, that counts.
  bool fires(Optimization which) {
    return run(which, [] { return 1; });
  }

  // Calls `transform` unless it is switched off. That returns how often it fired, and this whether.
  template <typename Transform>
  bool run(Optimization which, Transform transform) {
    const unsigned count = allows(which) ? transform() : 0;
    counts_[which.index()] += count;
    return count != 0;
  }

  bool hasFired(Optimization which) const { return counts_[which.index()] != 0; }
  protocol::OptimizationSet fired() const;

  // Such as "unrolling (2), vectorization (1)".
  std::string describe() const;

 private:
  protocol::OptimizationSet disabled_;
  std::array<unsigned, protocol::kOptimizations.size()> counts_{};
};

}  // namespace heddle::compiler
