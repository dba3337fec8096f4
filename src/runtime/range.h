// The shape of a launch.
#pragma once

#include "protocol/host_services.h"
#include "runtime/device.h"

namespace heddle::protocol {
struct KernelT;
}

namespace heddle::runtime {

// Dimensions past the last have size 1 and offset 0.
struct Range {
  unsigned dimensions = 1;
  Size3 offset{0, 0, 0};
  Size3 global{1, 1, 1};
  Size3 local{1, 1, 1};

  std::uint64_t items() const { return global[0] * global[1] * global[2]; }
  bool hasOnlyWholeGroups() const;
  bool hasWideIds() const;
};

// The largest multiple of `factor` up to `limit` that divides `size`, or 0.
std::size_t largestDivisor(std::size_t size, std::size_t limit, std::size_t factor);

// Returns a text such as "64x4x1".
std::string toText(const Size3& size);

// The range of a child launch, with a local size. Returns nothing if it is invalid for the block.
std::optional<Range> childRange(const HeddleRange& given, const protocol::KernelT& block,
                                const Device& device);

// The private memory that one group of that size needs.
std::uint64_t privateMemorySize(const protocol::KernelT& kernel, const Size3& local);

// What CL_KERNEL_WORK_GROUP_SIZE reports: less than the device's limit if private memory is large.
std::size_t largestGroup(const protocol::KernelT& kernel, const DeviceDescription& device);

// What CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE reports.
std::size_t preferredMultiple(const protocol::KernelT& kernel, const DeviceDescription& device);

}  // namespace heddle::runtime
