#include "devices/cpu/autotuner.h"

#include <algorithm>
#include <bit>

#include "devices/cpu/tuning.h"
#include "runtime/error.h"
#include "runtime/settings.h"

namespace heddle::cpu {

Autotuner::Autotuner(std::unique_ptr<Variant> incumbent, unsigned cores)
    : incumbent_(std::move(incumbent)),
      current_(&incumbent_->entryPoint),
      stage_(incumbent_->description->has_candidate ? Stage::WarmingUp : Stage::Decided),
      warmUpLeft_(std::max(tuning::kWarmUpNanoseconds, incumbent_->nanosecondsToObtain /
                                                           (tuning::kShareForCompiling * cores))) {}

bool Autotuner::record(const EntryPoint& used, double nanoseconds, std::uint64_t items) {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || &used != current_) return false;

  if (stage_ == Stage::WarmingUp) {
    warmUpLeft_ -= nanoseconds;
    ++warmUpLaunches_;
    if (warmUpLaunches_ < tuning::kWarmUpLaunches || warmUpLeft_ > 0) return false;
    stage_ = Stage::AwaitingCandidate;
    return true;
  }
  if (stage_ != Stage::Running) return false;

  (isOnTrial(used) ? candidateTime_ : incumbentTime_) = nanoseconds / static_cast<double>(items);
  if (++turns_ % 2 == 0)
    ++(candidateTime_ < tuning::kWinningRatio * incumbentTime_ ? candidateWins_ : candidateLosses_);
  chooseNext();
  return false;
}

void Autotuner::watchCandidate(double nanosecondsSoFar, std::uint64_t items) {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || !isOnTrial(*current_)) return;
  if (nanosecondsSoFar < tuning::kTimeoutRatio * incumbentTime_ * static_cast<double>(items))
    return;

  candidateLosses_ += tuning::kLossesOfATimeout;
  turns_ = 0;
  chooseNext();
}

void Autotuner::addCandidate(std::unique_ptr<Variant> candidate) {
  const std::scoped_lock lock(mutex_);
  candidate_ = std::move(candidate);
  stage_ = Stage::Running;
}

void Autotuner::chooseNext() {
  if (candidateWins_ == tuning::kWinsNeeded) return decide(*candidate_);
  if (candidateLosses_ > tuning::kLossesAllowed) return decide(*incumbent_);

  // The Thue-Morse sequence has no period, so neither side gets all the heavy launches of a program
  // that alternates heavy and light ones.
  current_ = &(std::popcount(turns_) % 2 == 0 ? incumbent_ : candidate_)->entryPoint;
}

void Autotuner::decide(const Variant& winner) {
  current_ = &winner.entryPoint;
  stage_ = Stage::Decided;
  runtime::log(runtime::format("kept the {} of kernel {}",
                               &winner == candidate_.get() ? "candidate" : "incumbent",
                               winner.description->name));
}

}  // namespace heddle::cpu
