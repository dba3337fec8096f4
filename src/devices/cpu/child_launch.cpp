#include "devices/cpu/child_launch.h"

#include <algorithm>
#include <cstring>

#include "devices/cpu/local_size.h"
#include "protocol/kernel_abi.h"

namespace heddle::cpu {
namespace {

using protocol::kMemoryAlignment;
using runtime::roundUp;

// How Clang starts every block literal.
struct LiteralHeader {
  std::uint32_t size;
  std::uint32_t alignment;
};

std::uint64_t groupSize(const runtime::Range& range) {
  return range.local[0] * range.local[1] * range.local[2];
}

}  // namespace

void ChildLaunch::keepArguments() {
  const LiteralHeader* literal = nullptr;
  std::memcpy(static_cast<void*>(&literal), grid.arguments.data(), sizeof(void*));

  std::size_t room = std::size_t{literal->size} + literal->alignment;
  storage.resize(grid.arguments.size() + room);
  std::ranges::copy(grid.arguments, storage.data());
  grid.arguments = std::span(storage).first(grid.arguments.size());

  void* copy = &storage[grid.arguments.size()];
  std::align(literal->alignment, literal->size, copy, room);
  std::memcpy(copy, literal, literal->size);
  std::memcpy(storage.data(), static_cast<const void*>(&copy), sizeof(void*));
}

std::optional<runtime::Range> childRange(const HeddleRange& given, const protocol::KernelT& block,
                                         const runtime::Device& device) {
  if (given.dimensions < 1 || given.dimensions > 3) return std::nullopt;
  const bool hasLocalSize = given.localSize[0] != 0;

  runtime::Range range{.dimensions = given.dimensions};
  std::uint64_t items = 1;
  for (unsigned dimension = 0; dimension < given.dimensions; ++dimension) {
    range.offset[dimension] = given.offset[dimension];
    range.global[dimension] = given.globalSize[dimension];
    if (hasLocalSize) range.local[dimension] = given.localSize[dimension];

    if (__builtin_mul_overflow(items, range.global[dimension], &items) ||
        range.offset[dimension] > SIZE_MAX - range.global[dimension] ||
        range.local[dimension] == 0 ||
        range.local[dimension] > device.description().maxItemSizes[dimension]) {
      return std::nullopt;
    }
  }

  if (!hasLocalSize) {
    if (items > 1)
      range.local = suggestLocalSize(runtime::asReported(block), range.global, device.description(),
                                     device.computeUnits());
    return range;
  }
  if (groupSize(range) > device.description().maxGroupSize) return std::nullopt;
  if (block.needs_uniform_groups && !range.hasOnlyWholeGroups()) return std::nullopt;
  return range;
}

EnqueueResult layOutArguments(const HeddleEnqueue& request, Grid& grid,
                              std::span<std::byte> arguments, std::size_t limit) {
  const protocol::KernelT& block = *grid.code->description;
  if (arguments.size() != (request.localCount + 1) * sizeof(std::uint64_t)) {
    return EnqueueResult::InvalidArgumentSize;
  }
  std::memcpy(arguments.data(), &request.literal, sizeof request.literal);

  std::uint64_t end = roundUp(block.static_local_size, kMemoryAlignment);
  const auto* sizes = reinterpret_cast<const std::uint64_t*>(request.localSizes);
  for (std::size_t index = 0; index < request.localCount; ++index) {
    if (sizes[index] == 0) return EnqueueResult::InvalidArgumentSize;
    if (sizes[index] > limit) return EnqueueResult::OutOfResources;
    std::memcpy(&arguments[(index + 1) * sizeof end], &end, sizeof end);
    end += roundUp(sizes[index], kMemoryAlignment);
  }

  grid.arguments = arguments;
  grid.localMemorySize = end;
  return end <= limit ? EnqueueResult::Success : EnqueueResult::OutOfResources;
}

std::uint64_t answerQuery(HeddleBlockQuery query, const protocol::KernelT& block,
                          const HeddleRange* range, const runtime::Device& device) {
  if (query == kHeddleMaxGroupSize) return device.description().maxGroupSize;
  if (query == kHeddlePreferredGroupMultiple)
    return runtime::preferredMultiple(block, device.description());
  if (query == kHeddleMaxSubGroupSize) return block.sub_group_size;

  const auto launched = childRange(*range, block, device);
  return launched ? runtime::divideRoundingUp(groupSize(*launched), block.sub_group_size) : 0;
}

}  // namespace heddle::cpu
