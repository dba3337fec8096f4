#include "devices/cpu/bands.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace heddle::cpu {
namespace {

constexpr double kShortestItemNanoseconds = 4;
// In bands, each group is a call of its own.
constexpr double kShortestGroupNanoseconds = 1000;

// What the rows of a band read must stay in the second cache, which takes about this long to fill.
constexpr double kColumnNanoseconds = 300'000;
constexpr double kTallestBand = 16;
constexpr std::uint64_t kFirstHeight = 4;

// The processor fetches cache lines in pairs.
constexpr std::uint64_t kColumnsAtATime = 2;

}  // namespace

bool mayGainByBands(double nanosecondsPerItem) {
  return nanosecondsPerItem >= kShortestItemNanoseconds;
}

std::uint64_t chooseBandHeight(double nanosecondsPerGroup) {
  if (std::isinf(nanosecondsPerGroup)) return kFirstHeight;
  if (nanosecondsPerGroup < kShortestGroupNanoseconds) return 1;
  const double height = std::clamp(kColumnNanoseconds / nanosecondsPerGroup, 1.0, kTallestBand);
  return std::bit_floor(static_cast<std::uint64_t>(height));
}

std::uint64_t groupInBands(std::uint64_t columns, std::uint64_t rows, std::uint64_t height,
                           std::uint64_t turn) {
  const std::uint64_t row = turn / columns;
  const std::uint64_t top = row - (row % rows % height);
  height = std::min(height, rows - (top % rows));

  const std::uint64_t inBand = turn - (top * columns);
  const std::uint64_t left = inBand / (height * kColumnsAtATime) * kColumnsAtATime;
  const std::uint64_t width = std::min(kColumnsAtATime, columns - left);

  const std::uint64_t inBlock = inBand - (left * height);
  return ((top + (inBlock / width)) * columns) + left + (inBlock % width);
}

}  // namespace heddle::cpu
