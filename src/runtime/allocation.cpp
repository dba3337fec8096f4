#include "runtime/allocation.h"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <new>

#include "protocol/kernel_abi.h"

namespace heddle::runtime {
namespace {

constexpr std::size_t kPageSize = 4096;
constexpr std::size_t kHugePageSize = 2 << 20;
constexpr std::size_t kLargestSize = std::size_t{1} << 47;

// Neighbours in time differ in their set of both the first and the second cache level.
std::size_t nextStagger() {
  constexpr std::size_t kPositions = 32;
  constexpr std::size_t kStep = kPageSize + (5 * protocol::kMemoryAlignment);
  static constinit std::atomic<std::size_t> count = 0;
  return count++ % kPositions * kStep;
}

}  // namespace

Allocation::Allocation(std::size_t size, std::size_t alignment) : size_(size) {
  alignment = std::max(alignment, protocol::kMemoryAlignment);
  if (size > kLargestSize || alignment > kLargestSize) throw std::bad_alloc();

  if (size < kHugePageSize) {
    block_.reset(std::aligned_alloc(alignment, roundUp(std::max(size, alignment), alignment)));
    if (!block_) throw std::bad_alloc();
    data_ = static_cast<std::byte*>(block_.get());
    return;
  }

  const std::size_t boundary = std::max(alignment, kHugePageSize);
  const std::size_t stagger = nextStagger() / alignment * alignment;
  const std::size_t usedSize = roundUp(stagger + size, kPageSize);
  const std::size_t mappedSize = boundary + usedSize;
  void* mapping =
      mmap(nullptr, mappedSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  block_ = {mapping, Release{mappedSize}};

  auto* start =
      reinterpret_cast<std::byte*>(roundUp(reinterpret_cast<std::uintptr_t>(mapping), boundary));
  madvise(start, usedSize, MADV_HUGEPAGE);
  data_ = start + stagger;
}

void Allocation::Release::operator()(void* block) const {
  if (mappedSize == 0) {
    std::free(block);
  } else {
    munmap(block, mappedSize);
  }
}

}  // namespace heddle::runtime
