#include "runtime/transfers.h"

#include <algorithm>

namespace heddle::runtime {
namespace {

std::size_t bytesOf(Size3 region) {
  return region[0] * region[1] * region[2];
}

// What lies between the rows of a box must keep its value.
Access writeTo(const Place& place, Size3 region, MemoryDomain* domain) {
  const ByteRange extent = place.extentOf(region);
  return {place.memory, domain, extent,
          extent.size() == bytesOf(region) ? Use::Overwrite : Use::Modify};
}

}  // namespace

ByteRange Place::extentOf(Size3 region) const {
  return {offset,
          offset + region[0] + ((region[1] - 1) * rowPitch) + ((region[2] - 1) * slicePitch)};
}

Pitched Place::boxIn(MemoryDomain* domain) const {
  return {memory ? memory->addressIn(domain) + offset : reinterpret_cast<std::byte*>(offset),
          rowPitch, slicePitch};
}

Copy::Copy(Device& device, cl_command_type type, const Place& to, const Place& from, Size3 region)
    : type_(type),
      accesses_{Access{from.memory, device.memoryDomain(), from.extentOf(region), Use::Read},
                writeTo(to, region, device.memoryDomain())},
      owner_(to.owner ? to.owner : from.owner),
      to_(to.boxIn(device.memoryDomain())),
      from_(from.boxIn(device.memoryDomain())),
      region_(region) {}

// The rows of each box ascend in memory, so stepping through both as in a merge finds any two that
// overlap.
bool Copy::overlapsItself() const {
  const std::size_t rows = region_[1] * region_[2];
  const auto rowOf = [&](const Pitched& box, std::size_t row) {
    return box.start + (row % region_[1] * box.rowPitch) + (row / region_[1] * box.slicePitch);
  };
  const auto precedes = [&](const std::byte* row, const std::byte* other) {
    return row <= other && static_cast<std::size_t>(other - row) >= region_[0];
  };
  if (precedes(rowOf(to_, rows - 1), from_.start) || precedes(rowOf(from_, rows - 1), to_.start))
    return false;

  for (std::size_t toRow = 0, fromRow = 0; toRow < rows && fromRow < rows;) {
    if (precedes(rowOf(to_, toRow), rowOf(from_, fromRow))) {
      ++toRow;
    } else if (precedes(rowOf(from_, fromRow), rowOf(to_, toRow))) {
      ++fromRow;
    } else {
      return true;
    }
  }
  return false;
}

void Copy::noteSharedMemory(SharedUse& use) const {
  use.pointers.insert(use.pointers.end(), {to_.start, from_.start});
}

bool Copy::isBrief(const Device& device) const {
  return bytesOf(region_) <= device.briefTransferSize();
}

void Copy::execute(Device& device) const {
  device.copy(to_, from_, region_);
  markWrites();
}

Activity Copy::activity() const {
  return transferActivity(type_, bytesOf(region_));
}

Fill::Fill(Device& device, cl_command_type type, const Place& to, Size3 region,
           std::vector<std::byte> pattern)
    : type_(type),
      access_(writeTo(to, region, device.memoryDomain())),
      to_(to.boxIn(device.memoryDomain())),
      region_(region),
      pattern_(std::move(pattern)) {}

bool Fill::isBrief(const Device& device) const {
  return bytesOf(region_) <= device.briefTransferSize();
}

void Fill::execute(Device& device) const {
  device.fill(to_, region_, pattern_);
  markWrites();
}

Activity Fill::activity() const {
  return transferActivity(type_, bytesOf(region_));
}

Migration::Migration(cl_command_type type, std::vector<Access> accesses)
    : type_(type), accesses_(std::move(accesses)) {
  for (const Access& access : accesses_) {
    access.memory->addressIn(access.domain);
  }
}

bool Migration::isBrief(const Device& device) const {
  return std::ranges::none_of(accesses_, [&](const Access& access) {
    return access.memory->storage().migrates() && access.use != Use::Overwrite &&
           access.range.size() > device.briefTransferSize();
  });
}

void Migration::execute(Device& /*device*/) const {
  if (type_ == CL_COMMAND_UNMAP_MEM_OBJECT) markWrites();
}

}  // namespace heddle::runtime
