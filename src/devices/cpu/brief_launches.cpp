#include "devices/cpu/brief_launches.h"

#include <algorithm>

#include "devices/cpu/tuning.h"

namespace heddle::cpu {
namespace {

using protocol::LoopBounds;

bool isBriefAt(std::uint32_t picosecondsPerItem, const runtime::KernelLaunch& launch) {
  const std::uint64_t items = launch.range().items();
  return items < tuning::kTooManyItemsToBeBrief &&
         items * picosecondsPerItem < tuning::kBriefPicoseconds;
}

}  // namespace

void BriefLaunches::record(const runtime::KernelLaunch& launch, float nanosecondsPerItem) {
  const auto picosecondsPerItem = static_cast<std::uint32_t>(
      std::min<float>(nanosecondsPerItem * 1000, tuning::kBriefPicoseconds));
  picosecondsPerItem_.store(picosecondsPerItem, std::memory_order_relaxed);

  if (const std::uint64_t hash = launch.loopBoundsHash(); hash != 0) {
    hashes_[hash % hashes_.size()].store(isBriefAt(picosecondsPerItem, launch) ? hash : 0,
                                         std::memory_order_relaxed);
  }
}

bool BriefLaunches::include(const runtime::KernelLaunch& launch) const {
  const std::uint64_t hash = launch.loopBoundsHash();
  switch (launch.code().description().loop_bounds) {
    case LoopBounds::Short: return isBriefAt(picosecondsPerItem_, launch);
    case LoopBounds::Launch: return hashes_[hash % hashes_.size()] == hash;
    default: return false;
  }
}

}  // namespace heddle::cpu
