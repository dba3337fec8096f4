#include "runtime/allocation.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <mutex>
#include <new>
#include <utility>

#include "os/fork.h"
#include "protocol/kernel_abi.h"

namespace heddle::runtime {
namespace {

constexpr std::size_t kPageSize = 4096;
constexpr std::size_t kHugePageSize = 2 << 20;
constexpr std::size_t kLargestSize = std::size_t{1} << 47;

// Small blocks are zeroed. OpenCL does not promise that, but programs take a new flag or counter to
// be zero, and it costs little.
constexpr std::size_t kLargestClearedSize = 64 << 10;

// Cache colouring: blocks that are allocated one after another start in different sets of both the
// level 1 and the level 2 cache.
constexpr std::size_t kStaggerPositions = 32;
constexpr std::size_t kStaggerDistance = kPageSize + (5 * protocol::kMemoryAlignment);

std::size_t nextStagger() {
  static constinit std::atomic<std::size_t> count = 0;
  return count++ % kStaggerPositions * kStaggerDistance;
}

// Keeps a few freed mappings for reuse. Programs make temporary buffers of one size again and
// again, and faulting in new pages costs as much as copying the data.
class SpareMappings {
 public:
  // The result is empty if there is none of that size.
  os::Mapping take(std::size_t size) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(spares_, size, &os::Mapping::size);
    if (found == spares_.end()) return {};

    std::rotate(found, found + 1, spares_.end());
    return std::exchange(spares_.back(), {});
  }

  // The oldest spare takes the parameter's place, and so is unmapped outside of the lock.
  void keep(os::Mapping mapping) {
    if (mapping.size() > kLargestSpare) return;

    const std::scoped_lock lock(mutex_);
    std::swap(mapping, spares_.back());
    std::rotate(spares_.begin(), spares_.end() - 1, spares_.end());
  }

 private:
  static constexpr std::size_t kLargestSpare = 36 << 20;

  std::mutex mutex_;
  std::array<os::Mapping, 4> spares_;  // The newest first.
};

constinit os::PerProcess<SpareMappings> spareMappings;
constinit std::atomic<std::size_t> totalMappedSize = 0;

os::Mapping mapOrReuse(std::size_t size) {
  if (os::Mapping spare = spareMappings.get().take(size)) return spare;

  os::Mapping mapping(size, os::Mapping::Kind::Private);
  if (!mapping) throw std::bad_alloc();
  return mapping;
}

}  // namespace

Allocation::Allocation(std::size_t size, std::size_t alignment) : size_(size) {
  alignment = std::max(alignment, protocol::kMemoryAlignment);
  if (size > kLargestSize || alignment > kLargestSize) throw std::bad_alloc();

  if (size < kHugePageSize) {
    heapBlock_.reset(std::aligned_alloc(alignment, roundUp(std::max(size, alignment), alignment)));
    if (!heapBlock_) throw std::bad_alloc();
    data_ = static_cast<std::byte*>(heapBlock_.get());
    if (size <= kLargestClearedSize) std::fill_n(data_, size, std::byte{0});
    return;
  }

  const std::size_t boundary = std::max(alignment, kHugePageSize);
  const std::size_t stagger = nextStagger() / alignment * alignment;
  const std::size_t usedSize = roundUp((kStaggerPositions * kStaggerDistance) + size, kPageSize);
  mapping_ = mapOrReuse(boundary + usedSize);
  totalMappedSize += mapping_.size() - kHugePageSize;

  const std::size_t start = mapping_.alignedOffset(boundary);
  mapping_.adviseHugePages(start, usedSize);
  data_ = mapping_.data() + start + stagger;
}

Allocation& Allocation::operator=(Allocation&& other) noexcept {
  std::swap(heapBlock_, other.heapBlock_);
  std::swap(mapping_, other.mapping_);
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
  return *this;
}

Allocation::~Allocation() {
  if (!mapping_) return;
  totalMappedSize -= mapping_.size() - kHugePageSize;
  spareMappings.get().keep(std::move(mapping_));
}

std::size_t Allocation::totalSize() {
  return totalMappedSize;
}

}  // namespace heddle::runtime
