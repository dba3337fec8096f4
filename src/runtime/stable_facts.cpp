#include "runtime/stable_facts.h"

#include <algorithm>
#include <utility>

namespace heddle::runtime {

void StableFacts::countChanges(const KernelLaunch& launch) {
  const auto count = [](unsigned& changes) { changes = std::min(changes + 1, kUnstableChanges); };

  if (!latest_) latest_.emplace().assignFrom(launch);
  if (latest_->localSize != launch.uniformLocalSize()) count(localSizeChanges_);
  if (latest_->globalSize != launch.globalSizeFromOrigin()) count(globalSizeChanges_);
  for (const std::uint32_t index : latest_->fixedArguments) {
    if (!latest_->hasSameArgument(index, launch)) count(argumentChanges_[index]);
  }
  latest_->assignFrom(launch);
}

bool StableFacts::add(const KernelLaunch& launch, double nanoseconds) {
  const LaunchFacts& latest = *latest_;
  if (launches_++ == 0) {
    facts_ = latest;
    nanoseconds_ = items_ = 0;
  }
  nanoseconds_ += nanoseconds;
  items_ += static_cast<double>(launch.range().items());

  const std::pair before(facts_.needsWideAddressing, facts_.count());
  facts_.needsWideAddressing = latest.needsWideAddressing;
  facts_.hasDisjointBuffers = facts_.hasDisjointBuffers && latest.hasDisjointBuffers;
  if (localSizeChanges_ == kUnstableChanges || facts_.localSize != latest.localSize) {
    facts_.localSize.reset();
  }
  if (globalSizeChanges_ == kUnstableChanges || facts_.globalSize != latest.globalSize) {
    facts_.globalSize.reset();
  }
  std::erase_if(facts_.fixedArguments, [&](std::uint32_t index) {
    return argumentChanges_[index] == kUnstableChanges || !facts_.hasSameArgument(index, launch);
  });
  return std::pair(facts_.needsWideAddressing, facts_.count()) != before;
}

}  // namespace heddle::runtime
