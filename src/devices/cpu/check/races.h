// Finds data races within a group, and reads of local memory that the group has not written.
//
// One thread runs the group, so accesses come in some order. Two of them race if they are in the
// same epoch, by different work-items, and one writes. Exempt are two atomic accesses, two stores
// of one value, and work-items that may have synchronized through an atomic variable.
#pragma once

#include <array>

#include "devices/cpu/check/faults.h"
#include "devices/cpu/check/shadow.h"
#include "runtime/settings.h"

namespace heddle::cpu {

class RaceFinder {
 public:
  struct Verdict {
    Accessor conflict;
    bool isUninitialized = false;
  };

  explicit RaceFinder(const protocol::KernelT& kernel);

  void beginGroup(unsigned items);
  // Called when all work-items have reached the barrier.
  void passBarrier(const protocol::SiteT& barrier);
  bool lastBarrierLackedFence(bool isLocal) const { return lackedFence_[isLocal ? 1 : 0]; }

  // `value` is a digest of what a write stores.
  Verdict record(const Access& access, const protocol::SiteT& site, std::uint32_t value);

 private:
  // The last epochs in which a work-item did an atomic operation that may release, and one that may
  // acquire.
  struct Synchronization {
    std::uint64_t released = 0;
    std::uint64_t acquired = 0;
  };

  const protocol::SiteT& siteOf(Accessor touch) const {
    return *checks_.sites[touch.sitePlusOne - 1];
  }
  bool mayRace(Accessor earlier, Accessor now, std::uint64_t epoch) const;
  Accessor read(Cell& cell, Accessor now, bool isAtomic) const;
  Accessor write(Cell& cell, Accessor now, std::uint32_t value) const;
  Accessor update(Cell& cell, Accessor now, bool isExchange) const;

  const protocol::ChecksT& checks_;
  runtime::Tolerance tolerance_ = runtime::settings().tolerance;
  // Work-items whose ids differ only in these low bits count as one.
  unsigned unitBits_;
  Shadow::Loan shadow_ = Shadow::borrow();
  std::vector<Synchronization> synchronization_;
  std::uint64_t firstEpoch_ = 0;
  std::uint64_t latestEpoch_ = 0;
  // The first entry is for global memory, and the second for local memory.
  std::array<std::uint64_t, 2> epochs_{};
  std::array<bool, 2> lackedFence_{};
};

}  // namespace heddle::cpu
