// The kernels that one launch of the host enqueues, and those that they enqueue in turn.
//
// Children wait until their parent has run, which suits every enqueue flag, and then run in batches
// on the pool. Once many wait, a child that need not wait runs at once inside its parent's call, so
// that memory stays bounded however many there are.
#pragma once

#include <mutex>

#include "devices/cpu/child_launch.h"
#include "devices/cpu/tuning.h"
#include "runtime/device_events.h"

namespace heddle::cpu {

class ChildLaunches {
 public:
  ChildLaunches(const runtime::KernelLaunch& root, Pool& pool, unsigned threads)
      : root_(root), pool_(pool), threads_(threads) {}

  // Called once the host's launch has run. Returns when all children have ended, and throws if one
  // failed.
  void runChildren();

  // Kernels call the remaining functions, on any thread.
  EnqueueResult enqueue(const HeddleEnqueue& request, const Caller& parent);
  std::uint64_t defaultQueue() const;
  std::uint64_t query(std::uint64_t block, HeddleBlockQuery query, const HeddleRange* range) const;
  std::uint64_t createUserEvent();
  // Returns false if the event is not valid.
  bool useEvent(HeddleService service, std::uint64_t handle, std::uint64_t argument);
  // Makes the host's launch fail. Returns whether this is its first assertion to do so.
  bool noteFailedAssertion() { return !failedAssertion_.exchange(true); }

 private:
  class Batch;

  CpuKernelCode& block(std::uint64_t number) const;
  EnqueueResult postpone(ChildLaunch child, const HeddleEnqueue& request);
  std::vector<ChildLaunch> takeBatch();
  void run(ChildLaunch& child, bool usesPool) noexcept;

  const runtime::KernelLaunch& root_;
  Pool& pool_;
  unsigned threads_;

  std::atomic<bool> lackedMemory_ = false;
  std::atomic<bool> failedAssertion_ = false;
  alignas(tuning::kCacheLinePair) std::atomic<bool> hasBacklog_ = false;

  alignas(tuning::kCacheLinePair) std::mutex mutex_;
  std::vector<ChildLaunch> ready_;
  runtime::DeviceEvents events_;
};

}  // namespace heddle::cpu
