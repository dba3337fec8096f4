#include "runtime/memory.h"

#include <algorithm>

#include "runtime/error.h"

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

  try {
    allocation_ = Allocation(size);
  } catch (const std::bad_alloc&) {
    fail(CL_MEM_OBJECT_ALLOCATION_FAILURE, "there is no room for {} bytes", size);
  }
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

void Memory::addMapping(void* pointer) {
  const std::scoped_lock lock(mutex_);
  mappings_.push_back(pointer);
}

bool Memory::removeMapping(void* pointer) {
  const std::scoped_lock lock(mutex_);
  const auto mapping = std::ranges::find(mappings_, pointer);
  if (mapping == mappings_.end()) return false;

  *mapping = mappings_.back();
  mappings_.pop_back();
  return true;
}

std::size_t Memory::mappingCount() const {
  const std::scoped_lock lock(mutex_);
  return mappings_.size();
}

}  // namespace heddle::runtime
