// The allocations that host and kernels reach by pointer: SVM, and Intel's unified shared memory.
#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "runtime/allocation.h"
#include "runtime/device.h"

namespace heddle::runtime {

enum class Sharing { CoarseSvm, FineSvm, HostUsm, DeviceUsm, SharedUsm };

struct SharedBlock {
  Sharing sharing;
  cl_bitfield flags = 0;
  Ref<Device> device;
  std::byte* start = nullptr;
  std::size_t size = 0;

  bool isSvm() const { return sharing == Sharing::CoarseSvm || sharing == Sharing::FineSvm; }

  // Whether the host may use it while a kernel does.
  bool isConcurrent() const {
    return sharing != Sharing::CoarseSvm && sharing != Sharing::DeviceUsm;
  }

  std::size_t sizeFrom(const void* pointer) const {
    return start + size - static_cast<const std::byte*>(pointer);
  }
};

class SharedMemory {
 public:
  // Fills in the block's start, and returns it.
  void* add(SharedBlock block, std::shared_ptr<std::byte> memory);

  // Returns false if no block starts there.
  bool free(const void* start);

  // The block that `pointer` points into.
  std::optional<SharedBlock> find(const void* pointer) const;

  // The size of the largest block that has ever been allocated.
  std::size_t largestSize() const { return largestSize_; }

 private:
  struct Entry {
    SharedBlock block;
    std::shared_ptr<std::byte> memory;
  };

  mutable std::mutex mutex_;
  std::map<const void*, Entry, std::greater<>> entries_;
  std::atomic<std::size_t> largestSize_ = 0;
};

}  // namespace heddle::runtime
