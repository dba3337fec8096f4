#include "devices/cpu/autotuner.h"

#include <algorithm>
#include <bit>

#include "devices/cpu/tuning.h"
#include "runtime/error.h"
#include "runtime/settings.h"

namespace heddle::cpu {

Contest::Contest(std::unique_ptr<Variant> favourite, unsigned cores)
    : favourite_(std::move(favourite)),
      current_(&favourite_->entryPoint),
      stage_(favourite_->description->has_rival ? Stage::WarmingUp : Stage::Decided),
      warmUpLeft_(std::max(tuning::kWarmUpNanoseconds, favourite_->nanosecondsToObtain /
                                                           (tuning::kShareForCompiling * cores))) {}

bool Contest::record(const EntryPoint& used, double nanoseconds, std::uint64_t items) {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || &used != current_) return false;

  if (stage_ == Stage::WarmingUp) {
    warmUpLeft_ -= nanoseconds;
    ++warmUpLaunches_;
    if (warmUpLaunches_ < tuning::kWarmUpLaunches || warmUpLeft_ > 0) return false;
    stage_ = Stage::AwaitingRival;
    return true;
  }
  if (stage_ != Stage::Running) return false;

  (isOnTrial(used) ? rivalTime_ : favouriteTime_) = nanoseconds / static_cast<double>(items);
  if (++turns_ % 2 == 0)
    ++(rivalTime_ < tuning::kWinningRatio * favouriteTime_ ? rivalWins_ : rivalLosses_);
  callNextTurn();
  return false;
}

void Contest::watchRival(double nanosecondsSoFar, std::uint64_t items) {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || !isOnTrial(*current_)) return;
  if (nanosecondsSoFar < tuning::kTimeoutRatio * favouriteTime_ * static_cast<double>(items))
    return;

  rivalLosses_ += tuning::kLossesOfATimeout;
  turns_ = 0;
  callNextTurn();
}

void Contest::admit(std::unique_ptr<Variant> rival) {
  const std::scoped_lock lock(mutex_);
  rival_ = std::move(rival);
  stage_ = Stage::Running;
}

void Contest::callNextTurn() {
  if (rivalWins_ == tuning::kWinsNeeded) return decide(*rival_);
  if (rivalLosses_ > tuning::kLossesAllowed) return decide(*favourite_);

  // This order has no period, so it cannot fall in step with heavy and light launches.
  current_ = &(std::popcount(turns_) % 2 == 0 ? favourite_ : rival_)->entryPoint;
}

void Contest::decide(const Variant& winner) {
  current_ = &winner.entryPoint;
  stage_ = Stage::Decided;
  runtime::log(runtime::format("kept the {} of kernel {}",
                               &winner == rival_.get() ? "rival" : "first variant",
                               winner.description->name));
}

}  // namespace heddle::cpu
