// A parallel loop with work stealing. Each thread has a range of its own, and steals from the
// others only when that is used up. It gets the same range at every launch of the same size, so the
// data stays in its cache.
#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "devices/cpu/tuning.h"

namespace heddle::cpu {

class ParallelLoop {
 public:
  // Runs iterations [first, end). Called from many threads at once.
  virtual void run(std::uint64_t first, std::uint64_t end) noexcept = 0;

 protected:
  ~ParallelLoop() = default;
};

class Job {
 public:
  // The thread that owns the job calls these. No chunk is cut smaller than `grain` iterations.
  void open(ParallelLoop& loop, std::uint64_t first, std::uint64_t end, std::uint64_t grain,
            std::size_t slots);
  void close() { state_ &= ~kOpen; }
  bool hasHelpers() const { return (state_ & kHelpers) != 0; }
  void sleepUntilHelpersLeave();

  // Other threads call these around their `work`. Joining fails once all of the work has been
  // taken.
  bool join();
  void leave();

  // Returns when nothing is left to take, though others may still be working.
  void work(std::size_t slot);

 private:
  static constexpr std::int32_t kOpen = 1 << 30;
  static constexpr std::int32_t kOwnerSleeps = 1 << 29;
  static constexpr std::int32_t kHelpers = kOwnerSleeps - 1;

  // A range of iterations, in units of the grain so that it fits in one atomic word.
  struct alignas(std::uint64_t) Span {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;

    std::uint32_t size() const { return end - begin; }
  };

  struct alignas(tuning::kCacheLinePair) Share {
    std::atomic<Span> remaining;
  };

  void drain(Share& share);
  bool steal(std::size_t thief);

  ParallelLoop* loop_ = nullptr;
  std::uint64_t first_ = 0;
  std::uint64_t end_ = 0;
  std::uint64_t grain_ = 1;
  std::vector<Share> shares_;
  std::atomic<std::int32_t> state_ = 0;
};

}  // namespace heddle::cpu
