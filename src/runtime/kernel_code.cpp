#include "runtime/kernel_code.h"

#include <algorithm>
#include <limits>

#include "runtime/background.h"
#include "runtime/error.h"
#include "runtime/executable.h"
#include "runtime/launch.h"

namespace heddle::runtime {
namespace {

// The processor time after which a variant is likely to repay its compilation.
constexpr double kHotNanoseconds = 20e6;

// A fact that has changed this often is taken to go on changing.
constexpr unsigned kRestlessChanges = 2;

// A launch of this size is long beside a look into the build cache.
constexpr std::uint64_t kItemsWorthALookup = 1 << 16;

}  // namespace

void LaunchFacts::assignFrom(const KernelLaunch& launch) {
  needsWideAddressing = launch.needsWideAddressing();
  hasDisjointBuffers = launch.hasDisjointBuffers();
  localSize = launch.uniformLocalSize();
  globalSize = launch.globalSizeFromOrigin();
  arguments.assign(launch.arguments().begin(), launch.arguments().end());

  const auto& declared = launch.code().description().arguments;
  fixedArguments.clear();
  for (std::uint32_t index = 0; index < declared.size(); ++index) {
    if (!declared[index]->worth_fixing) continue;
    fixedArguments.push_back(index);
    std::ranges::copy(launch.fixableValue(index), &arguments[declared[index]->offset]);
  }
}

bool LaunchFacts::holdFor(const KernelLaunch& launch) const {
  const auto isSame = [&](std::uint32_t index) { return hasSameArgument(index, launch); };
  return needsWideAddressing == launch.needsWideAddressing() &&
         (!localSize || localSize == launch.uniformLocalSize()) &&
         (!globalSize || globalSize == launch.globalSizeFromOrigin()) &&
         std::ranges::all_of(fixedArguments, isSame) &&
         (!hasDisjointBuffers || launch.hasDisjointBuffers());
}

bool LaunchFacts::hasSameArgument(std::uint32_t index, const KernelLaunch& launch) const {
  const protocol::ArgumentT& argument = *launch.code().description().arguments[index];
  return std::memcmp(&arguments[argument.offset], launch.fixableValue(index).data(),
                     argument.size) == 0;
}

bool LaunchFacts::areWorthCompiling() const {
  return hasDisjointBuffers || localSize || globalSize || !fixedArguments.empty();
}

std::string LaunchFacts::describe(const protocol::KernelT& kernel) const {
  std::string text = needsWideAddressing ? "wide addressing" : "narrow addressing";
  if (hasDisjointBuffers) text += ", disjoint buffers";
  if (localSize) text += ", local size " + toText(*localSize);
  if (globalSize) text += ", global size " + toText(*globalSize);
  for (const std::uint32_t index : fixedArguments) {
    text += ", fixed " + kernel.arguments[index]->name;
  }
  return text;
}

KernelCode::KernelCode(Executable& executable, EntryPoint general)
    : executable_(executable),
      general_(general),
      nanosecondsPerItem_(std::numeric_limits<float>::infinity()),
      argumentChanges_(general.description->arguments.size()) {}

const EntryPoint& KernelCode::generalCode(bool needsWideAddressing) {
  if (!needsWideAddressing) return general_;

  const std::scoped_lock lock(mutex_);
  if (!wide_) wide_ = executable_.compileVariant(*this, {.needsWideAddressing = true});
  return wide_->entryPoint;
}

void KernelCode::prepare(const KernelLaunch& launch) {
  generalCode(launch.needsWideAddressing());

  const Specialization mode = settings().specialization;
  const bool asksCache = mode == Specialization::Background && !hasAskedCache_ &&
                         launch.range().items() >= kItemsWorthALookup;
  if (asksCache || mode == Specialization::Eager) specializeNow(launch);
}

const EntryPoint& KernelCode::select(const KernelLaunch& launch) const {
  if (const Variant* variant = matchingVariant(launch)) return variant->entryPoint;
  return launch.needsWideAddressing() ? wide_->entryPoint : general_;
}

void KernelCode::record(const KernelLaunch& launch, const EntryPoint& used,
                        float nanosecondsPerItem) {
  recordTime(nanosecondsPerItem);

  const EntryPoint& fallback = launch.needsWideAddressing() ? wide_->entryPoint : general_;
  if (&used != &fallback || settings().specialization != Specialization::Background) return;

  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || attempts_ == kMaxVariants) return;

  // The launch has done its work, so nothing here may fail it.
  try {
    countChanges(launch);
    if (isCompiling_ || matchingVariant(launch) != nullptr) return;

    keepSteadyFacts(launch);
    steadyNanoseconds_ += nanosecondsPerItem * static_cast<double>(launch.range().items());
    if (steadyNanoseconds_ >= kHotNanoseconds) specializeLater();
  } catch (const std::exception& error) {
    log(error.what());
  }
}

// Earlier variants tend to assume more.
const Variant* KernelCode::matchingVariant(const KernelLaunch& launch) const {
  for (const auto& variant : std::span(variants_).first(variantCount_)) {
    if (variant->facts.holdFor(launch)) return variant.get();
  }
  return nullptr;
}

void KernelCode::add(std::unique_ptr<Variant> variant) {
  variants_[variantCount_] = std::move(variant);
  ++variantCount_;
}

void KernelCode::countChanges(const KernelLaunch& launch) {
  const auto count = [](unsigned& changes) { changes = std::min(changes + 1, kRestlessChanges); };

  if (!previous_) previous_.emplace().assignFrom(launch);
  if (previous_->localSize != launch.uniformLocalSize()) count(localSizeChanges_);
  if (previous_->globalSize != launch.globalSizeFromOrigin()) count(globalSizeChanges_);
  for (const std::uint32_t index : previous_->fixedArguments) {
    if (!previous_->hasSameArgument(index, launch)) count(argumentChanges_[index]);
  }
  previous_->assignFrom(launch);
}

// Leaves in `steady_` what has been true of every launch since it was last used.
void KernelCode::keepSteadyFacts(const KernelLaunch& launch) {
  const LaunchFacts& latest = *previous_;
  if (steadyNanoseconds_ == 0) steady_ = latest;

  steady_.needsWideAddressing = latest.needsWideAddressing;
  steady_.hasDisjointBuffers = steady_.hasDisjointBuffers && latest.hasDisjointBuffers;
  if (localSizeChanges_ == kRestlessChanges || steady_.localSize != latest.localSize) {
    steady_.localSize.reset();
  }
  if (globalSizeChanges_ == kRestlessChanges || steady_.globalSize != latest.globalSize) {
    steady_.globalSize.reset();
  }
  std::erase_if(steady_.fixedArguments, [&](std::uint32_t index) {
    return argumentChanges_[index] == kRestlessChanges || !steady_.hasSameArgument(index, launch);
  });
}

void KernelCode::specializeNow(const KernelLaunch& launch) {
  const std::scoped_lock lock(mutex_);
  hasAskedCache_ = true;
  if (attempts_ == kMaxVariants || matchingVariant(launch) != nullptr) return;

  LaunchFacts facts;
  facts.assignFrom(launch);
  if (!facts.areWorthCompiling()) return;

  auto variant = settings().specialization == Specialization::Eager
                     ? executable_.compileVariant(*this, facts)
                     : executable_.findVariant(*this, facts);
  if (!variant) return;
  ++attempts_;
  add(std::move(variant));
}

void KernelCode::specializeLater() {
  steadyNanoseconds_ = 0;
  if (!steady_.areWorthCompiling()) return;

  ++attempts_;
  runLater(Background::Specialization,
           [this, owner = executable_.weak_from_this(), facts = steady_] {
             const std::shared_ptr<Executable> executable = owner.lock();
             if (!executable) return;

             // If this throws, `isCompiling_` stays set and the kernel keeps the code that it has.
             auto variant = executable->compileVariant(*this, facts);
             const std::scoped_lock lock(mutex_);
             add(std::move(variant));
             isCompiling_ = false;
           });
  isCompiling_ = true;
}

}  // namespace heddle::runtime
