#include "runtime/allocation.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <mutex>
#include <new>

#include "protocol/kernel_abi.h"
#include "runtime/threads.h"

namespace heddle::runtime {
namespace {

constexpr std::size_t kPageSize = 4096;
constexpr std::size_t kHugePageSize = 2 << 20;
constexpr std::size_t kLargestSize = std::size_t{1} << 47;

// Nothing promises it, but programs take a new flag or counter to be zero, and it costs little.
constexpr std::size_t kLargestClearedSize = 64 << 10;

// Neighbours in time differ in their set of both the first and the second cache level.
constexpr std::size_t kStaggerPositions = 32;
constexpr std::size_t kStaggerStep = kPageSize + (5 * protocol::kMemoryAlignment);

std::size_t nextStagger() {
  static constinit std::atomic<std::size_t> count = 0;
  return count++ % kStaggerPositions * kStaggerStep;
}

// A few mappings that were freed. Programs make temporary buffers of one size again and again, and
// new pages cost as much as a pass over the data.
class SpareMappings {
 public:
  void* take(std::size_t size) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(spares_, size, &Spare::size);
    if (found == spares_.end()) return nullptr;

    void* start = found->start;
    std::shift_left(found, spares_.end(), 1);
    spares_.back() = {};
    return start;
  }

  void keep(void* start, std::size_t size) {
    Spare dropped{start, size};
    if (size <= kLargestSpare) {
      const std::scoped_lock lock(mutex_);
      dropped = spares_.back();
      std::shift_right(spares_.begin(), spares_.end(), 1);
      spares_.front() = {start, size};
    }
    if (dropped.size != 0) munmap(dropped.start, dropped.size);
  }

 private:
  static constexpr std::size_t kLargestSpare = 36 << 20;

  struct Spare {
    void* start = nullptr;
    std::size_t size = 0;
  };

  std::mutex mutex_;
  std::array<Spare, 4> spares_;  // The newest first.
};

constinit PerProcess<SpareMappings> spareMappings;
constinit std::atomic<std::size_t> totalMappedSize = 0;

void* mapOrReuse(std::size_t size) {
  if (void* spare = spareMappings.get().take(size)) return spare;

  void* mapping = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  return mapping;
}

}  // namespace

Allocation::Allocation(std::size_t size, std::size_t alignment) : size_(size) {
  alignment = std::max(alignment, protocol::kMemoryAlignment);
  if (size > kLargestSize || alignment > kLargestSize) throw std::bad_alloc();

  if (size < kHugePageSize) {
    block_.reset(std::aligned_alloc(alignment, roundUp(std::max(size, alignment), alignment)));
    if (!block_) throw std::bad_alloc();
    data_ = static_cast<std::byte*>(block_.get());
    if (size <= kLargestClearedSize) std::fill_n(data_, size, std::byte{0});
    return;
  }

  const std::size_t boundary = std::max(alignment, kHugePageSize);
  const std::size_t stagger = nextStagger() / alignment * alignment;
  const std::size_t usedSize = roundUp((kStaggerPositions * kStaggerStep) + size, kPageSize);
  const std::size_t mappedSize = boundary + usedSize;
  void* mapping = mapOrReuse(mappedSize);
  block_ = {mapping, Release{mappedSize}};
  totalMappedSize += mappedSize - kHugePageSize;

  auto* start =
      reinterpret_cast<std::byte*>(roundUp(reinterpret_cast<std::uintptr_t>(mapping), boundary));
  madvise(start, usedSize, MADV_HUGEPAGE);
  data_ = start + stagger;
}

std::size_t Allocation::totalSize() {
  return totalMappedSize;
}

void Allocation::Release::operator()(void* block) const {
  if (mappedSize == 0) {
    std::free(block);
  } else {
    totalMappedSize -= mappedSize - kHugePageSize;
    spareMappings.get().keep(block, mappedSize);
  }
}

}  // namespace heddle::runtime
