// Watches the launches that no variant fits exactly, to find what the next one should assume.
#pragma once

#include <optional>
#include <vector>

#include "runtime/launch_facts.h"

namespace heddle::runtime {

class StableFacts {
 public:
  explicit StableFacts(const protocol::KernelT& kernel) : argumentChanges_(kernel.fixable.size()) {}

  // Notes what differs from the launch before. A fact that keeps changing is never assumed again.
  void countChanges(const KernelLaunch& launch);

  // Adds the launch that was just counted, with its processor time. Returns whether that changed
  // the facts.
  bool add(const KernelLaunch& launch, double nanoseconds);

  // Starts afresh, once a variant has been asked for.
  void restart() { launches_ = 0; }

  // These describe the launches since the start.
  const LaunchFacts& facts() const { return facts_; }
  unsigned launches() const { return launches_; }
  double nanoseconds() const { return nanoseconds_; }
  double nanosecondsPerItem() const { return nanoseconds_ / items_; }

 private:
  // A size or an argument that has changed this often is likely to go on changing.
  static constexpr unsigned kUnstableChanges = 2;

  std::optional<LaunchFacts> latest_;
  std::vector<unsigned> argumentChanges_;
  unsigned localSizeChanges_ = 0;
  unsigned globalSizeChanges_ = 0;

  LaunchFacts facts_;
  unsigned launches_ = 0;
  double nanoseconds_ = 0;
  double items_ = 0;
};

}  // namespace heddle::runtime
