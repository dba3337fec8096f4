#include "runtime/range.h"

#include <algorithm>

#include "protocol/executable_generated.h"
#include "protocol/kernel_abi.h"
#include "runtime/error.h"
#include "runtime/executable.h"

namespace heddle::runtime {
namespace {

constexpr std::size_t kComfortablePrivateSize = kMaxPrivateMemorySize / 8;

}  // namespace

bool Range::hasOnlyWholeGroups() const {
  return global[0] % local[0] == 0 && global[1] % local[1] == 0 && global[2] % local[2] == 0;
}

std::size_t largestDivisor(std::size_t size, std::size_t limit, std::size_t factor) {
  if (size % factor != 0) return 0;

  std::size_t divisor = std::min(size, limit) / factor * factor;
  while (divisor != 0 && size % divisor != 0) {
    divisor -= factor;
  }
  return divisor;
}

std::string toText(const Size3& size) {
  return format("{}x{}x{}", size[0], size[1], size[2]);
}

bool Range::hasWideIds() const {
  for (std::size_t dimension = 0; dimension < 3; ++dimension) {
    if (offset[dimension] + global[dimension] >= protocol::kNarrowLimit) return true;
  }
  return items() >= protocol::kNarrowLimit;
}

std::uint64_t privateMemorySize(const protocol::KernelT& kernel, const Size3& local) {
  const auto narrow = [&](std::size_t dimension) {
    return static_cast<std::uint32_t>(local[dimension]);
  };
  return protocol::privateMemorySize(kernel, {narrow(0), narrow(1), narrow(2)});
}

std::optional<Range> childRange(const HeddleRange& given, const protocol::KernelT& block,
                                const Device& device) {
  if (given.dimensions < 1 || given.dimensions > 3) return std::nullopt;
  const bool hasLocalSize = given.localSize[0] != 0;
  const DeviceDescription& limits = device.description();

  Range range{.dimensions = given.dimensions};
  std::uint64_t items = 1;
  for (unsigned dimension = 0; dimension < given.dimensions; ++dimension) {
    range.offset[dimension] = given.offset[dimension];
    range.global[dimension] = given.globalSize[dimension];
    if (hasLocalSize) range.local[dimension] = given.localSize[dimension];

    if (__builtin_mul_overflow(items, range.global[dimension], &items) ||
        range.offset[dimension] > SIZE_MAX - range.global[dimension] ||
        range.local[dimension] == 0 ||
        range.local[dimension] >
            (block.ignores_groups ? limits.maxGroupSize : limits.maxItemSizes[dimension])) {
      return std::nullopt;
    }
  }

  if (!hasLocalSize) {
    if (items > 1) range.local = device.suggestLocalSize(asReported(block), range.global);
    return range;
  }
  if (range.local[0] * range.local[1] * range.local[2] > limits.maxGroupSize) return std::nullopt;
  if (block.needs_uniform_groups && !range.hasOnlyWholeGroups()) return std::nullopt;
  return range;
}

std::size_t preferredMultiple(const protocol::KernelT& kernel, const DeviceDescription& device) {
  return device.warpSize != 0 ? device.warpSize : asReported(kernel).lanes;
}

std::size_t largestGroup(const protocol::KernelT& kernel, const DeviceDescription& device) {
  if (kernel.unchecked) return largestGroup(*kernel.unchecked, device);
  if (const auto& required = kernel.required_group_size; !required.empty()) {
    return std::min<std::size_t>(std::size_t{required[0]} * required[1] * required[2],
                                 device.maxGroupSize);
  }

  std::size_t size = device.maxGroupSize;
  while (size > kernel.lanes && privateMemorySize(kernel, {size, 1, 1}) > kComfortablePrivateSize) {
    size /= 2;
  }
  return size;
}

}  // namespace heddle::runtime
