#include "runtime/memory.h"

namespace heddle::runtime {

Memory::Memory(Context& context, cl_mem_flags flags, std::size_t size, void* hostPointer,
               Properties properties)
    : ContextObject(context),
      flags_(flags),
      properties_(std::move(properties)),
      data_(static_cast<std::byte*>(hostPointer)),
      size_(size) {
  isAddressable_ = hasDeviceAddress();
  if ((flags & CL_MEM_USE_HOST_PTR) != 0) {
    const auto block = context.sharedMemory().find(hostPointer);
    isAddressable_ = isAddressable_ || block;
    isConcurrent_ = block && block->isConcurrent();
    return;
  }

  allocation_ = context.allocate(size, 0, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  data_ = allocation_.data();
}

Memory::Memory(Memory& parent, cl_mem_flags flags, std::size_t offset, std::size_t size,
               Properties properties)
    : ContextObject(parent.context()),
      parent_(parent),
      flags_(flags),
      properties_(std::move(properties)),
      data_(parent.data_ + offset),
      size_(size),
      isAddressable_(parent.isAddressable_),
      isConcurrent_(parent.isConcurrent_) {}

bool Memory::hasDeviceAddress() const {
  if (parent_) return parent_->hasDeviceAddress();
  return properties_.size() > 1 && properties_[0] == CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT &&
         properties_[1] != CL_FALSE;
}

bool Memory::addMapping(void* pointer, std::size_t writtenSize) {
  auto* start = static_cast<std::byte*>(pointer);
  const std::scoped_lock lock(mutex_);

  // Mapping the very same region again is harmless, and programs that never unmap rely on it.
  for (auto other = mappings_.lower_bound(start + writtenSize);
       writtenSize != 0 && other != mappings_.begin();) {
    const auto [otherStart, otherSize] = *--other;
    if (otherSize == 0) continue;
    if (otherStart + otherSize <= start || (otherStart == start && otherSize == writtenSize)) break;
    return false;
  }
  mappings_.emplace(start, writtenSize);
  return true;
}

bool Memory::removeMapping(void* pointer) {
  const std::scoped_lock lock(mutex_);
  const auto mapping = mappings_.find(static_cast<std::byte*>(pointer));
  if (mapping == mappings_.end()) return false;

  mappings_.erase(mapping);
  return true;
}

std::size_t Memory::mappingCount() const {
  const std::scoped_lock lock(mutex_);
  return mappings_.size();
}

}  // namespace heddle::runtime
