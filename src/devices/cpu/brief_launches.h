// Remembers which launches of a kernel are so brief that the call which enqueues one may run it.
// The time of one launch predicts that of another only if their loops have the same trip counts.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "devices/cpu/tuning.h"
#include "runtime/launch.h"

namespace heddle::cpu {

class BriefLaunches {
 public:
  void record(const runtime::KernelLaunch& launch, float nanosecondsPerItem);

  // Whether the launch is known to be brief. This uses no floating point, since the application's
  // traps are in force.
  bool include(const runtime::KernelLaunch& launch) const;

 private:
  // The latest time, which decides for a kernel without long loops.
  std::atomic<std::uint32_t> picosecondsPerItem_ = UINT32_MAX;
  // If the range and the arguments decide the trip counts, this direct-mapped cache holds the
  // KernelLaunch::loopBoundsHash of launches that were brief.
  std::array<std::atomic<std::uint64_t>, tuning::kBriefLaunchesRemembered> hashes_{};
};

}  // namespace heddle::cpu
