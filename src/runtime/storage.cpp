#include "runtime/storage.h"

#include <algorithm>

namespace heddle::runtime {

Storage::Storage(Context& context, cl_mem_flags flags, std::size_t size, void* hostPointer)
    : context_(context),
      size_(size),
      // Every device reaches a shared allocation where it is.
      migrates_(context.hasMemoryDomains() && !context.sharedMemory().find(hostPointer)),
      // Transfers are fastest from such memory, but it would start a GPU that may never be used.
      wantsPinnedCopy_((flags & CL_MEM_ALLOC_HOST_PTR) != 0 &&
                       !context.devices().front()->description().isCpu()),
      host_(static_cast<std::byte*>(hostPointer)) {
  if (hostPointer != nullptr) {
    if (migrates_) copies_.emplace_back(nullptr, host_.load()).valid.add({0, size});
  } else if (!migrates_) {
    allocateOnHost();
  } else if (settings().check && context.scramblesNewMemory()) {
    written_ = std::vector<std::atomic<bool>>(size);
  }
}

void Storage::allocateOnHost() {
  hostAllocation_ = context_.allocate(size_, 0, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  host_ = hostAllocation_.data();
}

std::byte* Storage::reserve(MemoryDomain* domain) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(copies_, domain, &Copy::domain);
  if (found != copies_.end()) return found->address;

  if (domain == nullptr && wantsPinnedCopy_) {
    const std::shared_ptr<std::byte> block = context_.allocateShared(size_, 0);
    host_ = block.get();
    return copies_.emplace_back(nullptr, block.get(), block).address;
  }
  if (domain == nullptr) {
    allocateOnHost();
    return copies_.emplace_back(nullptr, host_.load()).address;
  }
  const std::shared_ptr<std::byte> block = domain->allocate(size_);
  return copies_.emplace_back(domain, block.get(), block).address;
}

void Storage::acquire(MemoryDomain* domain, ByteRange range, Use use) {
  const std::scoped_lock lock(mutex_);
  Copy& target = *std::ranges::find(copies_, domain, &Copy::domain);
  if (use != Use::Overwrite && !target.valid.contains(range)) fetch(target, range);
  if (use == Use::Read) return;

  target.valid.add(range);
  for (Copy& other : copies_) {
    if (&other != &target) other.valid.remove(range);
  }
}

// Bytes that nothing has written are valid nowhere, and stay so.
void Storage::fetch(Copy& target, ByteRange range) {
  for (const Copy& source : copies_) {
    MemoryDomain* mover = target.domain != nullptr ? target.domain : source.domain;
    for (const ByteRange gap : target.valid.gapsIn(range)) {
      for (const ByteRange part : source.valid.within(gap)) {
        mover->transfer(target.address + part.begin, source.address + part.begin, part.size());
        target.valid.add(part);
      }
    }
  }
}

void Storage::markWritten(ByteRange range) {
  for (std::size_t byte = range.begin; !written_.empty() && byte < range.end; ++byte) {
    written_[byte].store(true, std::memory_order_relaxed);
  }
}

}  // namespace heddle::runtime
