// autotuning: a variant and its rival assume the same facts, so either is right for their launches.
// They take turns until it is clear which is faster. docs/scheduler.md gives the rules.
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

  // Takes the time from a launch's start to its end. Returns true once, when the rival is wanted.
  bool record(const EntryPoint& used, double nanoseconds, std::uint64_t items);

  // Whether `code` is the rival, and has yet to prove itself.
  bool isOnTrial(const EntryPoint& code) const {
    return stage_ == Stage::Running && &code != &incumbent_->entryPoint;
  }

  // While the rival runs a launch: if it takes far too long, the favourite becomes current.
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
  // A round is one launch of each.
  unsigned turns_ = 0;
  // Of a work-item, in the latest launch of each.
  double incumbentTime_ = 0;
  double candidateTime_ = 0;
  unsigned candidateWins_ = 0;
  unsigned candidateLosses_ = 0;
};

}  // namespace heddle::cpu
