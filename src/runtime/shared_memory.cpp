#include "runtime/shared_memory.h"

namespace heddle::runtime {

void* SharedMemory::add(SharedBlock block, std::shared_ptr<std::byte> memory) {
  std::byte* start = block.start = memory.get();

  const std::scoped_lock lock(mutex_);
  largestSize_ = std::max(largestSize_.load(), block.size);
  entries_.emplace(start, Entry{std::move(block), std::move(memory)});
  return start;
}

bool SharedMemory::free(const void* start) {
  // The memory goes after the lock, since a GPU may first finish its work.
  std::unique_lock lock(mutex_);
  const auto entry = entries_.extract(start);
  lock.unlock();
  return !entry.empty();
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
