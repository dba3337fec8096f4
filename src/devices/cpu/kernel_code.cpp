#include "devices/cpu/kernel_code.h"

#include <algorithm>
#include <limits>

#include "devices/cpu/executable.h"
#include "devices/cpu/tuning.h"
#include "runtime/background.h"
#include "runtime/error.h"
#include "runtime/floating_point.h"
#include "runtime/launch.h"

namespace heddle::cpu {

CpuKernelCode::CpuKernelCode(CpuExecutable& executable, EntryPoint general)
    : KernelCode(*general.description),
      executable_(executable),
      general_(general),
      nanosecondsPerItem_(std::numeric_limits<float>::infinity()),
      argumentChanges_(general.description->arguments.size()) {}

const EntryPoint& CpuKernelCode::generalCode(bool needsWideAddressing) {
  if (!isTooNarrow(needsWideAddressing)) return general_;

  // This takes no lock, since a fork during the compilation would leave it held in the child. If
  // several threads compile, the first to finish wins.
  if (wide_ == nullptr) {
    auto variant = executable_.compileVariant(*this, {.needsWideAddressing = true});
    const EntryPoint* none = nullptr;
    if (wide_.compare_exchange_strong(none, &variant->entryPoint))
      wideVariant_ = std::move(variant);
  }
  return *wide_;
}

void CpuKernelCode::noteEnqueued(const runtime::KernelLaunch& launch) {
  const runtime::Specialization mode = runtime::settings().specialization;
  if (mode == runtime::Specialization::Eager || mode == runtime::Specialization::Candidate)
    specializeNow(launch);
}

bool CpuKernelCode::isBrief(const runtime::KernelLaunch& launch) const {
  const bool hasCode = !isTooNarrow(launch.needsWideAddressing()) || wide_ != nullptr;
  return hasCode && briefLaunches_.include(launch);
}

void CpuKernelCode::prepare(const runtime::KernelLaunch& launch) {
  generalCode(launch.needsWideAddressing());
  if (launch.range().items() >= tuning::kItemsWorthALookup && !hasAskedCache_ &&
      runtime::settings().specialization == runtime::Specialization::Background) {
    specializeNow(launch);
  }
}

const EntryPoint& CpuKernelCode::select(const runtime::KernelLaunch& launch) const {
  if (const Autotuner* variant = matchingVariant(launch)) return variant->current();
  return fallback(launch);
}

bool CpuKernelCode::isTooNarrow(bool needsWideAddressing) const {
  return needsWideAddressing && !description().wide_addressing;
}

const EntryPoint& CpuKernelCode::fallback(const runtime::KernelLaunch& launch) const {
  return isTooNarrow(launch.needsWideAddressing()) ? *wide_ : general_;
}

void CpuKernelCode::record(const runtime::KernelLaunch& launch, const EntryPoint& used,
                           float nanosecondsPerItem) {
  recordTime(nanosecondsPerItem);
  briefLaunches_.record(launch, nanosecondsPerItem);

  if (&used != &fallback(launch) ||
      runtime::settings().specialization != runtime::Specialization::Background)
    return;

  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || attempts_ == tuning::kMaxVariants) return;

  // The launch has done its work, so nothing here may fail it.
  try {
    countChanges(launch);
    if (isCompiling_ || matchingVariant(launch) != nullptr) return;

    keepStableFacts(launch);
    stableNanoseconds_ += nanosecondsPerItem * static_cast<double>(launch.range().items());
    if (stableNanoseconds_ >= tuning::kHotNanoseconds) specializeLater();
  } catch (const std::exception& error) {
    runtime::log(error.what());
  }
}

Autotuner* CpuKernelCode::activeAutotuner(const runtime::KernelLaunch& launch) const {
  const auto isTuning = [](const auto& autotuner) { return autotuner->isTuning(); };
  if (std::ranges::none_of(std::span(variants_).first(variantCount_), isTuning)) return nullptr;

  Autotuner* autotuner = matchingVariant(launch);
  return autotuner != nullptr && autotuner->isTuning() ? autotuner : nullptr;
}

void CpuKernelCode::compileCandidateLater(Autotuner& autotuner) {
  // The launch has done its work, so nothing here may fail it.
  try {
    runtime::runLater(runtime::Background::Specialization,
                      [this, owner = executable_.weak_from_this(), &autotuner] {
                        if (const std::shared_ptr<CpuExecutable> executable = owner.lock()) {
                          autotuner.addCandidate(executable->compileVariant(
                              *this, autotuner.facts(), Role::Candidate));
                        }
                      });
  } catch (const std::exception& error) {
    runtime::log(error.what());
  }
}

// The first match is taken, since earlier variants tend to assume more.
Autotuner* CpuKernelCode::matchingVariant(const runtime::KernelLaunch& launch) const {
  for (const auto& variant : std::span(variants_).first(variantCount_)) {
    if (variant->facts().holdFor(launch)) return variant.get();
  }
  return nullptr;
}

void CpuKernelCode::add(std::unique_ptr<Variant> variant) {
  variants_[variantCount_] =
      std::make_unique<Autotuner>(std::move(variant), executable_.device().computeUnits());
  ++variantCount_;
}

void CpuKernelCode::countChanges(const runtime::KernelLaunch& launch) {
  const auto count = [](unsigned& changes) {
    changes = std::min(changes + 1, tuning::kUnstableChanges);
  };

  if (!previous_) previous_.emplace().assignFrom(launch);
  if (previous_->localSize != launch.uniformLocalSize()) count(localSizeChanges_);
  if (previous_->globalSize != launch.globalSizeFromOrigin()) count(globalSizeChanges_);
  for (const std::uint32_t index : previous_->fixedArguments) {
    if (!previous_->hasSameArgument(index, launch)) count(argumentChanges_[index]);
  }
  previous_->assignFrom(launch);
}

// Leaves in `stable_` what has been true of every launch since a variant was last asked for.
void CpuKernelCode::keepStableFacts(const runtime::KernelLaunch& launch) {
  const LaunchFacts& latest = *previous_;
  if (stableNanoseconds_ == 0) stable_ = latest;

  stable_.needsWideAddressing = latest.needsWideAddressing;
  stable_.hasDisjointBuffers = stable_.hasDisjointBuffers && latest.hasDisjointBuffers;
  if (localSizeChanges_ == tuning::kUnstableChanges || stable_.localSize != latest.localSize) {
    stable_.localSize.reset();
  }
  if (globalSizeChanges_ == tuning::kUnstableChanges || stable_.globalSize != latest.globalSize) {
    stable_.globalSize.reset();
  }
  std::erase_if(stable_.fixedArguments, [&](std::uint32_t index) {
    return argumentChanges_[index] == tuning::kUnstableChanges ||
           !stable_.hasSameArgument(index, launch);
  });
}

void CpuKernelCode::specializeNow(const runtime::KernelLaunch& launch) {
  const runtime::DefaultFloatingPoint mode;
  const std::scoped_lock lock(mutex_);
  hasAskedCache_ = true;
  if (attempts_ == tuning::kMaxVariants || matchingVariant(launch) != nullptr) return;

  LaunchFacts facts;
  facts.assignFrom(launch);
  if (!facts.areWorthCompiling()) return;

  const runtime::Specialization setting = runtime::settings().specialization;
  const Role role =
      setting == runtime::Specialization::Candidate ? Role::Candidate : Role::Incumbent;
  auto variant = setting == runtime::Specialization::Background
                     ? executable_.findVariant(*this, facts)
                     : executable_.compileVariant(*this, facts, role);
  if (!variant) return;
  ++attempts_;
  add(std::move(variant));
}

void CpuKernelCode::specializeLater() {
  stableNanoseconds_ = 0;
  if (!stable_.areWorthCompiling()) return;

  ++attempts_;
  runtime::runLater(runtime::Background::Specialization,
                    [this, owner = executable_.weak_from_this(), facts = stable_] {
                      const std::shared_ptr<CpuExecutable> executable = owner.lock();
                      if (!executable) return;

                      // If this throws, `isCompiling_` stays set and the kernel keeps the code that
                      // it has.
                      auto variant = executable->compileVariant(*this, facts);
                      const std::scoped_lock lock(mutex_);
                      add(std::move(variant));
                      isCompiling_ = false;
                    });
  isCompiling_ = true;
}

}  // namespace heddle::cpu
