// autotuning: picks the fastest of a kernel's compilations by timing the application's own
// launches. The incumbent is the variant that the compiler's cost model chose, and the candidate is
// its second choice. The general code competes too. All are right for the variant's launches. The
// best so far and a challenger take turns until it is clear which is faster. docs/scheduler.md
// gives the rules.
#pragma once

#include <atomic>
#include <mutex>

#include "devices/cpu/variant.h"

namespace heddle::cpu {

class Autotuner {
 public:
  // `general` is null if the general code cannot compete. `candidate` may be null unless the
  // standing has it as the best.
  Autotuner(std::unique_ptr<Variant> incumbent, std::unique_ptr<Variant> candidate,
            const EntryPoint* general, const protocol::StandingT& standing, unsigned cores);

  // The code for the next launch.
  const EntryPoint& current() const { return *current_; }

  // Whether the times of launches still matter.
  bool isTuning() const { return stage_ != Stage::Decided; }

  protocol::StandingT standing() const;

  enum class News : std::uint8_t { None, StandingChanged, CandidateWanted };

  // Records the time from a launch's start to its end.
  News record(const EntryPoint& used, double nanoseconds, std::uint64_t items);

  // Whether `code` is a challenger that is still being timed.
  bool isOnTrial(const EntryPoint& code) const {
    return stage_ == Stage::Running && &code != best_;
  }

  // Called while a challenger runs a launch. If it takes far too long, the best code becomes
  // current and runs the rest.
  void watchChallenger(double nanosecondsSoFar, std::uint64_t items);

  void addCandidate(std::unique_ptr<Variant> candidate);

 private:
  enum class Stage : std::uint8_t { WarmingUp, AwaitingCandidate, Running, Decided };

  const EntryPoint* codeOf(protocol::Contender contender) const;
  bool warmUp(double nanoseconds, std::uint64_t items);
  void chooseNext();
  void retireChallenger();
  void awaitChallenger();

  std::unique_ptr<Variant> incumbent_;
  std::unique_ptr<Variant> candidate_;
  const EntryPoint* general_;
  unsigned cores_;
  std::atomic<const EntryPoint*> best_;
  std::atomic<const EntryPoint*> current_;
  std::atomic<Stage> stage_;

  mutable std::mutex mutex_;
  protocol::StandingT standing_;
  bool hasUnreportedChange_ = false;
  // These sum up the launches outside of trials.
  unsigned warmUpLaunches_ = 0;
  double warmUpNanoseconds_ = 0;
  double warmUpItems_ = 0;
  // The launches that have been timed. Two make a round: one of each side.
  unsigned turns_ = 0;
  // The time of a work-item in the latest launch of each.
  double bestTime_ = 0;
  double challengerTime_ = 0;
};

}  // namespace heddle::cpu
