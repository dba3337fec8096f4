#include "devices/cpu/autotuner.h"

#include <bit>
#include <utility>

#include "devices/cpu/tuning.h"
#include "runtime/error.h"

namespace heddle::cpu {

using protocol::Contender;

Autotuner::Autotuner(std::unique_ptr<Variant> incumbent, std::unique_ptr<Variant> candidate,
                     const EntryPoint* general, const protocol::StandingT& standing, unsigned cores)
    : incumbent_(std::move(incumbent)),
      candidate_(std::move(candidate)),
      general_(general),
      cores_(cores),
      standing_(standing) {
  if (codeOf(standing_.best) == nullptr) standing_.best = Contender::Incumbent;
  awaitChallenger();
}

protocol::StandingT Autotuner::standing() const {
  const std::scoped_lock lock(mutex_);
  return standing_;
}

Autotuner::News Autotuner::record(const EntryPoint& used, double nanoseconds, std::uint64_t items) {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return News::None;

  if (&used == current_ && stage_ == Stage::WarmingUp) {
    if (warmUp(nanoseconds, items)) return News::CandidateWanted;
  } else if (&used == current_ && stage_ == Stage::Running) {
    (isOnTrial(used) ? challengerTime_ : bestTime_) = nanoseconds / static_cast<double>(items);
    if (++turns_ % 2 == 0) {
      ++(challengerTime_ < tuning::kWinningRatio * bestTime_ ? standing_.wins : standing_.losses);
      hasUnreportedChange_ = true;
    }
    chooseNext();
  }
  return std::exchange(hasUnreportedChange_, false) ? News::StandingChanged : News::None;
}

void Autotuner::watchChallenger(double nanosecondsSoFar, std::uint64_t items) {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || !isOnTrial(*current_)) return;
  if (nanosecondsSoFar < tuning::kTimeoutRatio * bestTime_ * static_cast<double>(items)) return;

  standing_.losses += tuning::kLossesOfATimeout;
  hasUnreportedChange_ = true;
  turns_ = 0;
  chooseNext();
}

void Autotuner::addCandidate(std::unique_ptr<Variant> candidate) {
  const std::scoped_lock lock(mutex_);
  candidate_ = std::move(candidate);
  stage_ = Stage::Running;
}

const EntryPoint* Autotuner::codeOf(Contender contender) const {
  if (contender == Contender::General) return general_;
  if (contender == Contender::Incumbent) return &incumbent_->entryPoint;
  return contender == Contender::Candidate && candidate_ ? &candidate_->entryPoint : nullptr;
}

// Returns true once, when the candidate should be compiled.
bool Autotuner::warmUp(double nanoseconds, std::uint64_t items) {
  warmUpNanoseconds_ += nanoseconds;
  warmUpItems_ += static_cast<double>(items);
  if (++warmUpLaunches_ < tuning::kWarmUpLaunches ||
      warmUpNanoseconds_ < tuning::kWarmUpNanoseconds)
    return false;

  const double coreNanoseconds = warmUpNanoseconds_ * cores_;
  const bool outranGeneralCode =
      coreNanoseconds < tuning::kClearGainRatio * standing_.general_nanoseconds * warmUpItems_;
  if (standing_.challenger == Contender::General && outranGeneralCode) {
    retireChallenger();
  } else if (codeOf(standing_.challenger) != nullptr) {
    stage_ = Stage::Running;
  } else if (tuning::kShareForCompiling * coreNanoseconds >=
             compileNanoseconds(*incumbent_->description)) {
    stage_ = Stage::AwaitingCandidate;
  }
  return stage_ == Stage::AwaitingCandidate;
}

void Autotuner::chooseNext() {
  if (standing_.wins >= tuning::kWinsNeeded) {
    standing_.best = standing_.challenger;
  } else if (standing_.losses <= tuning::kLossesAllowed) {
    // The Thue-Morse sequence has no period, so neither side gets all the heavy launches of a
    // program that alternates heavy and light ones.
    current_ = codeOf(std::popcount(turns_) % 2 == 0 ? standing_.best : standing_.challenger);
    return;
  }
  runtime::log(
      runtime::format("in kernel {}, the {} code {}", incumbent_->description->name,
                      standing_.challenger == Contender::General ? "general" : "candidate's",
                      standing_.best == standing_.challenger ? "won" : "lost"));
  retireChallenger();
}

void Autotuner::retireChallenger() {
  standing_.challenger =
      standing_.challenger == Contender::General ? Contender::Candidate : Contender::None;
  standing_.wins = standing_.losses = turns_ = 0;
  hasUnreportedChange_ = true;
  awaitChallenger();
}

void Autotuner::awaitChallenger() {
  if (standing_.challenger == Contender::General && general_ == nullptr)
    standing_.challenger = Contender::Candidate;
  if (standing_.challenger == Contender::Candidate && !incumbent_->description->has_candidate)
    standing_.challenger = Contender::None;

  stage_ = standing_.challenger == Contender::None ? Stage::Decided : Stage::WarmingUp;
  current_ = best_ = codeOf(standing_.best);
}

}  // namespace heddle::cpu
