#include "devices/cpu/local_size.h"

#include <algorithm>

#include "devices/cpu/tuning.h"
#include "runtime/range.h"

namespace heddle::cpu {
namespace {

using runtime::largestDivisor;
using runtime::Size3;

std::size_t suggestWidth(const protocol::KernelT& kernel, std::size_t size, std::size_t limit,
                         std::size_t largest) {
  if (size <= limit) return size;

  const std::size_t fullVectors = largestDivisor(size, limit, kernel.lanes);
  if (fullVectors != 0) return fullVectors;
  if (!kernel.needs_uniform_groups) return limit / kernel.lanes * kernel.lanes;

  // Too few groups leave cores idle, but too narrow ones leave most lanes idle.
  const std::size_t width = largestDivisor(size, limit, 1);
  return width >= kernel.lanes
             ? width
             : largestDivisor(size, std::min(tuning::kLargestSuggestedGroup, largest), 1);
}

}  // namespace

Size3 suggestLocalSize(const protocol::KernelT& kernel, const Size3& global,
                       const runtime::DeviceDescription& device, unsigned computeUnits) {
  if (const auto& required = kernel.required_group_size; !required.empty()) {
    return {required[0], required[1], required[2]};
  }

  if (kernel.required_sub_group_count != 0)
    return {std::size_t{kernel.required_sub_group_count} * kernel.sub_group_size, 1, 1};

  const std::size_t largest = runtime::largestGroup(kernel, device);
  const std::size_t share =
      global[0] * global[1] * global[2] / (computeUnits * tuning::kGroupsPerUnit);
  const std::size_t limit = std::max<std::size_t>(
      std::min(std::clamp(share, tuning::kSmallestSuggestedGroup, tuning::kLargestSuggestedGroup),
               largest),
      kernel.lanes);

  Size3 local{suggestWidth(kernel, global[0], limit, largest), 1, 1};
  std::size_t room = std::max<std::size_t>(limit / local[0], 1);
  for (const std::size_t dimension : {1, 2}) {
    local[dimension] =
        largestDivisor(global[dimension], std::min(room, device.maxItemSizes[dimension]), 1);
    room /= local[dimension];
  }
  return local;
}

}  // namespace heddle::cpu
