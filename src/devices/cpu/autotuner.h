// autotuning: picks the faster of two compilations of a kernel by timing the application's own
// launches. The incumbent is the variant that the compiler's cost model chose, and the candidate is
// its second choice. Both assume the same facts, so either is right for their launches. They take
// turns until it is clear which is faster. docs/scheduler.md gives the rules.
#pragma once

#include <atomic>
#include <mutex>

#include "devices/cpu/variant.h"

namespace heddle::cpu {

class Autotuner {
 public:
  Autotuner(std::unique_ptr<Variant> incumbent, unsigned cores);

  const LaunchFacts& facts() const { return incumbent_->facts; }

  // The code for the next launch.
  const EntryPoint& current() const { return *current_; }

  // Whether the times of launches still matter.
  bool isTuning() const { return stage_ != Stage::Decided; }

  // Records the time from a launch's start to its end. Returns true once, when the candidate should
  // be compiled.
  bool record(const EntryPoint& used, double nanoseconds, std::uint64_t items);

  // Whether `code` is the candidate, and is still being timed.
  bool isOnTrial(const EntryPoint& code) const {
    return stage_ == Stage::Running && &code != &incumbent_->entryPoint;
  }

  // Called while the candidate runs a launch. If it takes far too long, the incumbent becomes
  // current and runs the rest.
  void watchCandidate(double nanosecondsSoFar, std::uint64_t items);

  void addCandidate(std::unique_ptr<Variant> candidate);

 private:
  enum class Stage : std::uint8_t { WarmingUp, AwaitingCandidate, Running, Decided };

  void chooseNext();
  void decide(const Variant& winner);

  std::unique_ptr<Variant> incumbent_;
  std::unique_ptr<Variant> candidate_;
  std::atomic<const EntryPoint*> current_;
  std::atomic<Stage> stage_;

  std::mutex mutex_;
  double warmUpLeft_;  // In nanoseconds.
  unsigned warmUpLaunches_ = 0;
  // The launches that have been timed. Two make a round: one of the incumbent and one of the
  // candidate.
  unsigned turns_ = 0;
  // The time of a work-item in the latest launch of each.
  double incumbentTime_ = 0;
  double candidateTime_ = 0;
  unsigned candidateWins_ = 0;
  unsigned candidateLosses_ = 0;
};

}  // namespace heddle::cpu
