#include "runtime/shared_memory.h"

namespace heddle::runtime {

void* SharedMemory::add(SharedBlock block, Allocation allocation) {
  block.size = allocation.size();
  std::byte* start = block.start = allocation.data();

  const std::scoped_lock lock(mutex_);
  largestSize_ = std::max(largestSize_.load(), block.size);
  entries_.emplace(start, Entry{std::move(block), std::move(allocation)});
  return start;
}

bool SharedMemory::free(const void* start) {
  const std::scoped_lock lock(mutex_);
  return entries_.erase(start) != 0;
}

std::optional<SharedBlock> SharedMemory::find(const void* pointer) const {
  const std::scoped_lock lock(mutex_);
  const auto below = entries_.lower_bound(pointer);
  if (below == entries_.end()) return std::nullopt;

  const SharedBlock& block = below->second.block;
  if (pointer >= block.start + block.size) return std::nullopt;
  return block;
}

}  // namespace heddle::runtime
