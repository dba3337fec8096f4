#include "devices/cpu/child_launch.h"

#include <algorithm>
#include <cstring>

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

  const auto launched = runtime::childRange(*range, block, device);
  return launched ? runtime::divideRoundingUp(groupSize(*launched), block.sub_group_size) : 0;
}

}  // namespace heddle::cpu
