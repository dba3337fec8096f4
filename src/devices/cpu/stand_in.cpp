#include "devices/cpu/stand_in.h"

#include <cstring>

#include "os/machine.h"
#include "runtime/allocation.h"
#include "runtime/error.h"
#include "runtime/settings.h"

namespace heddle::cpu {

runtime::DeviceDescription describeStandIn(runtime::DeviceDescription processor) {
  return {
      .type = CL_DEVICE_TYPE_GPU,
      .name = "Heddle stand-in GPU",
      .target = std::move(processor.target),
      .withheld = {runtime::kWithheldOnGpus.begin(), runtime::kWithheldOnGpus.end()},
      .cacheLineSize = processor.cacheLineSize,
      .localMemorySize = 48 << 10,
      .constantMemorySize = 64 << 10,
      .enforcesConstantMemorySize = true,
      .bufferAlignment = 512,
      .svm = processor.svm & ~CL_DEVICE_SVM_FINE_GRAIN_SYSTEM,
      .scramblesNewMemory = true,
      .maxGroupSize = 1024,
      .maxItemSizes = {1024, 1024, 64},
      .preferredGroupMultiple = 32,
      .subGroupSizes = {32},
      .warpSize = 32,
  };
}

// The host's copies need room too.
std::uint64_t StandInMemory::size() const {
  static const std::uint64_t share = os::usableMemory() / 2 / runtime::settings().devices;
  return runtime::settings().gpuMemorySize.value_or(share);
}

std::shared_ptr<std::byte> StandInMemory::allocate(std::size_t size) {
  struct Block {
    Block(std::atomic<std::uint64_t>& used, std::size_t size) : used(used), size(size) {
      used += size;
    }
    ~Block() { used -= size; }

    std::atomic<std::uint64_t>& used;
    std::size_t size;
    runtime::Allocation allocation;
  };

  const auto block = std::make_shared<Block>(used_, size);
  const std::uint64_t used = used_;
  runtime::require(used <= this->size(), CL_MEM_OBJECT_ALLOCATION_FAILURE,
                   "there is no room for {} bytes: {} of the device's {} are in use", size,
                   used - size, this->size());
  try {
    block->allocation = runtime::Allocation(size, device_.bufferAlignment);
  } catch (const std::bad_alloc&) {
    runtime::fail(CL_MEM_OBJECT_ALLOCATION_FAILURE, "the system has no room for {} bytes", size);
  }
  block->allocation.scramble();
  return {block, block->allocation.data()};
}

void StandInMemory::transfer(std::byte* to, const std::byte* from, std::size_t size) {
  std::memcpy(to, from, size);
}

}  // namespace heddle::cpu
