#pragma once

#include <optional>
#include <vector>

#include "runtime/mappings.h"
#include "runtime/storage.h"

namespace heddle::runtime {

// A buffer, and the base of images and pipes.
class Memory : public ContextObject {
 public:
  static constexpr Kind kKind = Kind::Memory;

  using Properties = std::vector<cl_mem_properties>;

  // Honours CL_MEM_USE_HOST_PTR. For CL_MEM_COPY_HOST_PTR the caller must call `initialize`.
  Memory(Context& context, cl_mem_flags flags, std::size_t size, void* hostPointer,
         Properties properties = {});

  // A view of part of `parent`.
  Memory(Memory& parent, cl_mem_flags flags, std::size_t offset, std::size_t size,
         Properties properties = {});

  virtual cl_mem_object_type type() const { return CL_MEM_OBJECT_BUFFER; }

  // The pointer that a kernel in that domain receives when this is its argument.
  virtual const void* kernelArgument(MemoryDomain* domain) { return addressIn(domain); }

  Storage& storage() const { return storage_; }
  // Converts a range of this object into one of its storage.
  ByteRange inStorage(ByteRange range) const { return {start_ + range.begin, start_ + range.end}; }
  // Throws if the domain has no room for it.
  std::byte* addressIn(MemoryDomain* domain) const { return storage_.addressIn(domain) + start_; }
  bool overlaps(const Memory& other) const;

  // Gives a new object its content. `from` has the object's own pitches.
  void initialize(Pitched from, Size3 region);

  cl_mem_flags flags() const { return flags_; }
  const Properties& properties() const { return properties_; }
  std::size_t size() const { return size_; }
  Memory* parent() const { return parent_.get(); }
  std::size_t offset() const { return parent_ ? start_ - parent_->start_ : 0; }
  void* hostPointer() const {
    return (flags_ & CL_MEM_USE_HOST_PTR) != 0 ? addressIn(nullptr) : nullptr;
  }

  // Whether kernels may also reach it through pointers that are stored in memory.
  bool isAddressable() const { return isAddressable_; }

  // Whether it lies in memory that the host may use while a kernel does.
  bool isConcurrent() const { return isConcurrent_; }

  // Whether it, or its parent, was made with CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT.
  bool hasDeviceAddress() const;

  Mappings& mappings() { return mappings_; }
  DestructorCallbacks& destructorCallbacks() { return destructorCallbacks_; }

 private:
  Ref<Memory> parent_;
  DestructorCallbacks destructorCallbacks_;
  cl_mem_flags flags_;
  Properties properties_;
  std::optional<Storage> ownStorage_;
  Storage& storage_;
  std::size_t start_ = 0;
  std::size_t size_;
  bool isAddressable_ = false;
  bool isConcurrent_ = false;
  Mappings mappings_;
};

}  // namespace heddle::runtime
