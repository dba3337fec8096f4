#include "runtime/memory.h"

namespace heddle::runtime {

Memory::Memory(Context& context, cl_mem_flags flags, std::size_t size, void* hostPointer,
               Properties properties)
    : ContextObject(context),
      flags_(flags),
      properties_(std::move(properties)),
      storage_(ownStorage_.emplace(context, flags, size,
                                   (flags & CL_MEM_USE_HOST_PTR) != 0 ? hostPointer : nullptr)),
      size_(size),
      isAddressable_(hasDeviceAddress()) {
  if ((flags & CL_MEM_USE_HOST_PTR) == 0) return;

  const auto block = context.sharedMemory().find(hostPointer);
  isAddressable_ = isAddressable_ || block;
  isConcurrent_ = block && block->isConcurrent();
}

Memory::Memory(Memory& parent, cl_mem_flags flags, std::size_t offset, std::size_t size,
               Properties properties)
    : ContextObject(parent.context()),
      parent_(parent),
      flags_(flags),
      properties_(std::move(properties)),
      storage_(parent.storage_),
      start_(parent.start_ + offset),
      size_(size),
      isAddressable_(parent.isAddressable_),
      isConcurrent_(parent.isConcurrent_) {}

// Objects with different storage may still lie in the same memory of the application.
bool Memory::overlaps(const Memory& other) const {
  const auto positionOf = [&](const Memory& memory) {
    const std::byte* base = &storage_ == &other.storage_ ? nullptr : memory.storage_.hostCopy();
    return reinterpret_cast<std::uintptr_t>(base) + memory.start_;
  };
  const bool areComparable = &storage_ == &other.storage_ || (storage_.hostCopy() != nullptr &&
                                                              other.storage_.hostCopy() != nullptr);
  return areComparable && positionOf(*this) < positionOf(other) + other.size_ &&
         positionOf(other) < positionOf(*this) + size_;
}

void Memory::initialize(Pitched from, Size3 region) {
  context().devices().front()->copyOnHost({addressIn(nullptr), from.rowPitch, from.slicePitch},
                                          from, region);
  if (storage_.migrates()) storage_.acquire(nullptr, {0, size_}, Use::Overwrite);
  storage_.markWritten({0, size_});
}

bool Memory::hasDeviceAddress() const {
  if (parent_) return parent_->hasDeviceAddress();
  return properties_.size() > 1 && properties_[0] == CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT &&
         properties_[1] != CL_FALSE;
}

}  // namespace heddle::runtime
