// Remembers which launches of a kernel are so brief that the call which enqueues one may run it.
// The time of one launch foretells that of another only if their loops are sure to be as long.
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

  // Uses no floating point, since the application's traps are in force.
  bool include(const runtime::KernelLaunch& launch) const;

 private:
  // For a kernel without long loops.
  std::atomic<std::uint32_t> picosecondsPerItem_ = UINT32_MAX;
  // For one whose launch bounds them: a direct-mapped cache of KernelLaunch::loopBoundsHash.
  std::array<std::atomic<std::uint64_t>, tuning::kBriefLaunchesRemembered> hashes_{};
};

}  // namespace heddle::cpu
