#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "runtime/allocation.h"
#include "runtime/context.h"

namespace heddle::runtime {

// A buffer, and the base of images and pipes. Devices use the host's memory, so nothing migrates
// and a mapping is a pointer.
class Memory : public ContextObject {
 public:
  static constexpr Kind kKind = Kind::Memory;

  using Properties = std::vector<cl_mem_properties>;

  // Honours CL_MEM_USE_HOST_PTR. For CL_MEM_COPY_HOST_PTR the caller must do the copying.
  Memory(Context& context, cl_mem_flags flags, std::size_t size, void* hostPointer,
         Properties properties = {});

  // A view of part of `parent`.
  Memory(Memory& parent, cl_mem_flags flags, std::size_t offset, std::size_t size,
         Properties properties = {});

  virtual cl_mem_object_type type() const { return CL_MEM_OBJECT_BUFFER; }

  // The pointer that a kernel receives when this is its argument.
  virtual const void* kernelArgument() const { return data_; }

  cl_mem_flags flags() const { return flags_; }
  const Properties& properties() const { return properties_; }
  std::byte* data() const { return data_; }
  std::size_t size() const { return size_; }
  Memory* parent() const { return parent_.get(); }
  std::size_t offset() const { return parent_ ? data_ - parent_->data_ : 0; }
  void* hostPointer() const { return (flags_ & CL_MEM_USE_HOST_PTR) != 0 ? data_ : nullptr; }

  // Whether kernels may also reach it through pointers that are stored in memory.
  bool isAddressable() const { return isAddressable_; }

  // Whether it lies in memory that the host may use while a kernel does.
  bool isConcurrent() const { return isConcurrent_; }

  // Whether it, or its parent, was made with CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT.
  bool hasDeviceAddress() const;

  // Returns false if both this and another mapping would write some of the same bytes.
  bool addMapping(void* pointer, std::size_t writtenSize);
  bool removeMapping(void* pointer);
  std::size_t mappingCount() const;

  DestructorCallbacks& destructorCallbacks() { return destructorCallbacks_; }

 private:
  Ref<Memory> parent_;
  DestructorCallbacks destructorCallbacks_;
  cl_mem_flags flags_;
  Properties properties_;
  Allocation allocation_;
  std::byte* data_;
  std::size_t size_;
  bool isAddressable_ = false;
  bool isConcurrent_ = false;

  mutable std::mutex mutex_;
  // The start of each mapping, and the number of bytes that it may write.
  std::multimap<std::byte*, std::size_t> mappings_;
};

}  // namespace heddle::runtime
