// Every optional optimization, by name. Heddle is right with any of them switched off, and each
// asks this table before it acts. docs/optimizations.md says what they do.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace heddle::protocol {

// In the order in which they run.
inline constexpr auto kOptimizations = std::to_array<std::string_view>({
    // The library picks the code for a launch.
    "variants",
    "autotuning",

    // The compiler simplifies one work-item.
    "volatile-removal",
    "real-calls",
    "narrow-addressing",
    "image-constants",
    "no-alias",
    "llvm-passes",
    "unrolling",

    // It plans which work-items run together.
    "if-conversion",
    "row-unrolling",
    "vectorization",
    "interleaving",

    // It rewrites the work-item for that plan.
    "loop-distribution",
    "vectorized-search",
    "atomic-privatization",
    "boundary-versioning",
    "streaming-stores",
    "prefetching",
    "gather-coalescing",
    "private-interleaving",

    // It writes vector code.
    "access-grouping",
    "transposition",
    "stride-versioning",
    "table-permutes",
    "unmasked-loads",
    "blended-stores",
    "byte-gathers",
    "packed-records",
    "vector-division",
    "atomic-combining",

    // It cuts that code at barriers.
    "barrier-removal",
    "lockstep",
    "rematerialization",
    "slot-coalescing",

    // It improves the loops over a group.
    "guard-trimming",
    "local-atomics",
    "wide-products",
    "inner-vectorization",
    "inner-unrolling",
    "dead-local-stores",
    "copy-pairing",
    "prefetch-spreading",
    "machine-forms",
    "full-stores",
    "wide-masks",
    "ternary-logic",
    "invariant-sums",
    "lane-reads",

    // The library runs the launch.
    "caller-runs",
    "regrouping",
    "serial-launches",
    "mid-launch-switching",
});

// A bit for each row of the table.
using OptimizationSet = std::uint64_t;
static_assert(kOptimizations.size() < 64);

// A row of the table. It is written as its name, and an unknown name does not compile.
class Optimization {
 public:
  consteval Optimization(const char* name)
      : index_(std::ranges::find(kOptimizations, name) - kOptimizations.begin()) {
    static_cast<void>(kOptimizations.at(index_));
  }

  constexpr std::size_t index() const { return index_; }
  constexpr OptimizationSet bit() const { return OptimizationSet{1} << index_; }

 private:
  std::size_t index_;
};

// Reads `all`, or names with commas between. Nothing if one of them is unknown.
std::optional<OptimizationSet> parseOptimizations(std::string_view text);

// The reverse, in the table's order.
std::string namesOf(OptimizationSet optimizations);

}  // namespace heddle::protocol
