#include "devices/cpu/job.h"

#include <algorithm>

#include "devices/cpu/tuning.h"
#include "os/threads.h"
#include "runtime/allocation.h"

namespace heddle::cpu {

void Job::open(ParallelLoop& loop, std::uint64_t first, std::uint64_t end, std::uint64_t grain,
               std::size_t slots) {
  if (shares_.empty()) shares_ = std::vector<Share>(slots);

  loop_ = &loop;
  first_ = first;
  end_ = end;
  grain_ = std::max(grain, runtime::divideRoundingUp(end - first, INT32_MAX));

  const std::uint64_t grains = runtime::divideRoundingUp(end - first, grain_);
  const auto boundary = [&](std::size_t slot) {
    return static_cast<std::uint32_t>(grains * slot / slots);
  };
  for (std::size_t slot = 0; slot < slots; ++slot) {
    shares_[slot].remaining.store({boundary(slot), boundary(slot + 1)}, std::memory_order_relaxed);
  }
  state_.store(kOpen, std::memory_order_release);
}

void Job::sleepUntilHelpersLeave() {
  for (auto state = state_ |= kOwnerSleeps; (state & kHelpers) != 0; state = state_) {
    os::sleepOn(state_, state);
  }
}

bool Job::join() {
  std::int32_t state = state_.load(std::memory_order_relaxed);
  while ((state & kOpen) != 0) {
    if (state_.compare_exchange_weak(state, state + 1)) return true;
  }
  return false;
}

void Job::leave() {
  if (--state_ == kOwnerSleeps) os::wake(state_);
}

void Job::work(std::size_t slot) {
  do {
    drain(shares_[slot]);
  } while (steal(slot));
}

void Job::drain(Share& share) {
  Span span = share.remaining.load(std::memory_order_relaxed);
  while (span.size() != 0) {
    const std::uint32_t cut = span.begin + std::max(span.size() / tuning::kChunkDivisor, 1U);
    if (!share.remaining.compare_exchange_weak(span, {cut, span.end})) continue;

    const std::uint64_t first = first_ + (span.begin * grain_);
    loop_->run(first, first + std::min((cut - span.begin) * grain_, end_ - first));
    span.begin = cut;
  }
}

// Takes the far half of the nearest range that has any work, since neighbouring slots tend to run
// on cores that share a cache.
bool Job::steal(std::size_t thief) {
  for (std::size_t distance = 1; distance < shares_.size(); ++distance) {
    std::atomic<Span>& victim = shares_[(thief + distance) % shares_.size()].remaining;
    for (Span span = victim.load(std::memory_order_relaxed); span.size() != 0;) {
      const std::uint32_t cut = span.begin + (span.size() / 2);
      if (!victim.compare_exchange_weak(span, {span.begin, cut})) continue;

      shares_[thief].remaining.store({cut, span.end}, std::memory_order_relaxed);
      return true;
    }
  }
  return false;
}

}  // namespace heddle::cpu
