#include "devices/cpu/group_swizzling.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "devices/cpu/tuning.h"

namespace heddle::cpu {

bool mayGainBySwizzling(double nanosecondsPerItem) {
  return nanosecondsPerItem >= tuning::kShortestSwizzledItemNanoseconds;
}

std::uint64_t chooseSwizzleHeight(double nanosecondsPerGroup) {
  if (std::isinf(nanosecondsPerGroup)) return tuning::kFirstSwizzleHeight;
  if (nanosecondsPerGroup < tuning::kShortestSwizzledGroupNanoseconds) return 1;
  const double height = std::clamp(tuning::kSwizzleColumnNanoseconds / nanosecondsPerGroup, 1.0,
                                   tuning::kLargestSwizzleHeight);
  return std::bit_floor(static_cast<std::uint64_t>(height));
}

std::uint64_t swizzledGroup(std::uint64_t columns, std::uint64_t rows, std::uint64_t height,
                            std::uint64_t position) {
  const std::uint64_t row = position / columns;
  const std::uint64_t top = row - (row % rows % height);
  height = std::min(height, rows - (top % rows));

  const std::uint64_t inStrip = position - (top * columns);
  const std::uint64_t left = inStrip / (height * tuning::kSwizzleWidth) * tuning::kSwizzleWidth;
  const std::uint64_t width = std::min(tuning::kSwizzleWidth, columns - left);

  const std::uint64_t inBlock = inStrip - (left * height);
  return ((top + (inBlock / width)) * columns) + left + (inBlock % width);
}

}  // namespace heddle::cpu
