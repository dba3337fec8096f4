#include "devices/cpu/kernel_code.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "devices/cpu/executable.h"
#include "devices/cpu/tuning.h"
#include "protocol/channel.h"
#include "runtime/background.h"
#include "runtime/error.h"
#include "runtime/floating_point.h"
#include "runtime/launch.h"

namespace heddle::cpu {

using protocol::Contender;

namespace {

// The less a variant is likely to gain, the longer the general code must have run.
double payback(const protocol::KernelT& general, const runtime::StableFacts& stable) {
  const bool isScalar =
      (general.optimizations & protocol::Optimization("vectorization").bit()) == 0;
  if (isScalar || stable.launches() < tuning::kLaunchesToSeeChanges) return tuning::kScalarPayback;

  const LaunchFacts& facts = stable.facts();
  const auto matters = [&](std::uint32_t index) {
    const protocol::ArgumentT& argument = *general.arguments[general.fixable[index]->argument];
    return argument.bounds_loops || argument.kind == protocol::ArgumentKind::Image;
  };
  const bool fixesGroups = facts.localSize && general.required_group_size.empty();
  return fixesGroups || std::ranges::any_of(facts.fixedArguments, matters) ? tuning::kEarlyPayback
                                                                           : tuning::kVectorPayback;
}

}  // namespace

CpuKernelCode::CpuKernelCode(CpuExecutable& executable, EntryPoint general)
    : KernelCode(*general.description),
      executable_(executable),
      general_(general),
      nanosecondsPerItem_(std::numeric_limits<float>::infinity()),
      stable_(*general.description) {}

void CpuKernelCode::restoreHistory(const runtime::Cache& cache, std::string key) {
  history_.load(cache, std::move(key));
  for (std::size_t index = 0; index < history_.variants().size(); ++index) {
    protocol::RememberedVariantT& known = history_.at(index);
    if (!known.is_confirmed) {
      wish_ = index;
      earlierWish_ = protocol::encode(*known.facts);
      continue;
    }

    // The program is right without its variants, so a failure only makes it forget one.
    try {
      restore(index);
    } catch (const std::exception& error) {
      runtime::log(error.what());
      known.facts.reset();
      history_.save();
    }
  }
}

void CpuKernelCode::restore(std::size_t index) {
  const protocol::RememberedVariantT& known = history_.at(index);
  const protocol::StandingT& standing = *known.standing;
  const bool withCandidate = standing.best == Contender::Candidate ||
                             (standing.challenger != Contender::None && known.is_launched_often);
  add(specialize(LaunchFacts::fromMessage(*known.facts, description()), standing, withCandidate,
                 index));
  hasRestoredVariants_ = true;
}

const EntryPoint& CpuKernelCode::generalCode(const runtime::KernelLaunch& launch) {
  return suits(launch) ? general_ : cautiousCode();
}

const EntryPoint& CpuKernelCode::codeForChild(bool needsWideAddressing) {
  return suits(needsWideAddressing, true) ? general_ : cautiousCode();
}

const EntryPoint& CpuKernelCode::cautiousCode() {
  // This takes no lock, since a fork during the compilation would leave it held in the child. If
  // several threads compile, the first to finish wins.
  if (cautious_ == nullptr) {
    auto variant = executable_.compileVariant(*this, {.needsWideAddressing = true});
    const EntryPoint* none = nullptr;
    if (cautious_.compare_exchange_strong(none, &variant->entryPoint))
      cautiousVariant_ = std::move(variant);
  }
  return *cautious_;
}

void CpuKernelCode::noteEnqueued(const runtime::KernelLaunch& launch) {
  const runtime::Specialization mode = runtime::settings().specialization;
  if (mode == runtime::Specialization::Eager || mode == runtime::Specialization::Candidate)
    specializeNow(launch);
}

bool CpuKernelCode::isBrief(const runtime::KernelLaunch& launch) const {
  const bool hasCode = suits(launch) || cautious_ != nullptr;
  return hasCode && briefLaunches_.include(launch);
}

void CpuKernelCode::prepare(const runtime::KernelLaunch& launch) {
  generalCode(launch);
}

const EntryPoint& CpuKernelCode::select(const runtime::KernelLaunch& launch) const {
  if (const Specialization* variant = matching(launch)) return variant->autotuner->current();
  return suits(launch) ? general_ : *cautious_;
}

bool CpuKernelCode::suits(bool needsWideAddressing, bool hasDisjointBuffers) const {
  return (!needsWideAddressing || description().wide_addressing) &&
         (hasDisjointBuffers || !description().needs_disjoint_buffers);
}

bool CpuKernelCode::suits(const runtime::KernelLaunch& launch) const {
  // Comparing the buffers takes time, which few kernels need to spend.
  return suits(launch.needsWideAddressing(),
               description().needs_disjoint_buffers && launch.hasDisjointBuffers());
}

void CpuKernelCode::record(const runtime::KernelLaunch& launch, float nanosecondsPerItem) {
  recordTime(nanosecondsPerItem);
  briefLaunches_.record(launch, nanosecondsPerItem);
  if (runtime::settings().specialization != runtime::Specialization::Background) return;

  // A new variant must assume more than the code that serves the launch now.
  const Specialization* serving = matching(launch);
  const std::size_t factsToBeat = serving != nullptr ? serving->facts.count() : 0;
  if (serving != nullptr && factsToBeat == LaunchFacts::countOf(launch)) return;

  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || attempts_ == tuning::kMaxVariants) return;

  // The launch has done its work, so nothing here may fail it.
  try {
    stable_.countChanges(launch);
    if (isCompiling_) return;

    const bool hasChanged =
        stable_.add(launch, nanosecondsPerItem * static_cast<double>(launch.range().items()));
    const double cost = compileNanoseconds(description());
    if (stable_.nanoseconds() < tuning::kShareToRemember * cost) return;
    if (!hasWished_ || hasChanged || stable_.launches() == tuning::kLaunchesWorthTuning)
      rememberWish(factsToBeat, false);
    if (stable_.nanoseconds() >= cost * payback(description(), stable_))
      specializeLater(factsToBeat);
  } catch (const std::exception& error) {
    runtime::log(error.what());
  }
}

Autotuner* CpuKernelCode::activeAutotuner(const runtime::KernelLaunch& launch) const {
  const auto isTuning = [](const auto& variant) { return variant->autotuner->isTuning(); };
  if (std::ranges::none_of(std::span(variants_).first(variantCount_), isTuning)) return nullptr;

  Specialization* variant = matching(launch);
  return variant != nullptr && variant->autotuner->isTuning() ? variant->autotuner.get() : nullptr;
}

void CpuKernelCode::tune(Autotuner& autotuner, const EntryPoint& used, double nanoseconds,
                         std::uint64_t items) {
  const Autotuner::News news = autotuner.record(used, nanoseconds, items);
  if (news == Autotuner::News::None) return;
  Specialization& variant = **std::ranges::find(
      variants_, &autotuner, [](const auto& each) { return each->autotuner.get(); });

  // The launch has done its work, so nothing here may fail it.
  try {
    if (news == Autotuner::News::CandidateWanted) {
      runtime::runLater(runtime::Background::Specialization,
                        [this, owner = executable_.weak_from_this(), &variant] {
                          if (const std::shared_ptr<CpuExecutable> executable = owner.lock())
                            variant.autotuner->addCandidate(
                                executable->compileVariant(*this, variant.facts, true));
                        });
    }

    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock) return;
    protocol::RememberedVariantT& known = history_.at(variant.indexInHistory);
    *known.standing = variant.autotuner->standing();
    known.is_launched_often |= news == Autotuner::News::CandidateWanted;
    history_.save();
  } catch (const std::exception& error) {
    runtime::log(error.what());
  }
}

// Of the variants that fit, it takes the one that assumes most.
CpuKernelCode::Specialization* CpuKernelCode::matching(const runtime::KernelLaunch& launch) const {
  Specialization* best = nullptr;
  for (const auto& variant : std::span(variants_).first(variantCount_)) {
    if ((best == nullptr || variant->facts.count() > best->facts.count()) &&
        variant->facts.holdFor(launch))
      best = variant.get();
  }
  return best;
}

std::unique_ptr<CpuKernelCode::Specialization> CpuKernelCode::specialize(
    const LaunchFacts& facts, const protocol::StandingT& standing, bool withCandidate,
    std::size_t indexInHistory) const {
  auto incumbent = executable_.compileVariant(*this, facts);
  auto candidate = withCandidate && incumbent->description->has_candidate
                       ? executable_.compileVariant(*this, facts, true)
                       : nullptr;
  const bool generalCompetes = suits(facts.needsWideAddressing, facts.hasDisjointBuffers) &&
                               runtime::isEnabled("autotuning");
  return std::make_unique<Specialization>(
      facts,
      std::make_unique<Autotuner>(std::move(incumbent), std::move(candidate),
                                  generalCompetes ? &general_ : nullptr, standing,
                                  executable_.device().computeUnits()),
      indexInHistory);
}

void CpuKernelCode::add(std::unique_ptr<Specialization> specialization) {
  variants_[variantCount_] = std::move(specialization);
  ++variantCount_;
}

void CpuKernelCode::rememberWish(std::size_t factsToBeat, bool isCompiled) {
  hasWished_ = true;
  if (stable_.facts().count() <= factsToBeat) {
    // What this run or the last has wished for so far does not hold for long.
    if (wish_ && std::exchange(history_.at(*wish_).facts, nullptr)) history_.save();
    return;
  }

  if (!wish_) wish_ = history_.variants().size();
  protocol::RememberedVariantT& wish = history_.at(*wish_);
  wish.facts = std::make_unique<protocol::VariantT>(stable_.facts().toMessage(description()));
  wish.is_confirmed =
      isCompiled || !hasRestoredVariants_ || protocol::encode(*wish.facts) == earlierWish_;
  wish.standing = std::make_unique<protocol::StandingT>();
  wish.standing->general_nanoseconds = stable_.nanosecondsPerItem();
  wish.is_launched_often = stable_.launches() >= tuning::kLaunchesWorthTuning;
  history_.save();
}

void CpuKernelCode::specializeNow(const runtime::KernelLaunch& launch) {
  const runtime::DefaultFloatingPoint mode;
  const std::scoped_lock lock(mutex_);
  if (attempts_ == tuning::kMaxVariants || matching(launch) != nullptr) return;

  LaunchFacts facts;
  facts.assignFrom(launch);
  if (facts.count() == 0) return;

  const bool isCandidate = runtime::settings().specialization == runtime::Specialization::Candidate;
  protocol::StandingT standing;
  standing.challenger = Contender::None;
  add(std::make_unique<Specialization>(
      facts, std::make_unique<Autotuner>(executable_.compileVariant(*this, facts, isCandidate),
                                         nullptr, nullptr, standing, 1)));
  ++attempts_;
}

void CpuKernelCode::specializeLater(std::size_t factsToBeat) {
  rememberWish(factsToBeat, true);
  stable_.restart();
  hasWished_ = false;
  if (!wish_ || !history_.at(*wish_).facts) return;
  const std::size_t index = *wish_;
  wish_.reset();

  ++attempts_;
  runtime::runLater(runtime::Background::Specialization,
                    [this, owner = executable_.weak_from_this(), facts = stable_.facts(),
                     standing = *history_.at(index).standing, index] {
                      const std::shared_ptr<CpuExecutable> executable = owner.lock();
                      if (!executable) return;

                      // If this throws, `isCompiling_` stays set and the kernel keeps the code that
                      // it has.
                      auto variant = specialize(facts, standing, false, index);
                      const std::scoped_lock lock(mutex_);
                      add(std::move(variant));
                      isCompiling_ = false;
                    });
  isCompiling_ = true;
}

}  // namespace heddle::cpu
