// Memory that belongs to one device. The host's own memory is the null domain.
#pragma once

#include <cstddef>
#include <memory>

namespace heddle::runtime {

// A domain lives for as long as the process.
class MemoryDomain {
 public:
  // The block is freed with its last owner. Throws CL_MEM_OBJECT_ALLOCATION_FAILURE.
  virtual std::shared_ptr<std::byte> allocate(std::size_t size) = 0;

  // Allocates memory of the host that the device reaches too, or else its own if `staysOnDevice`.
  // Returns null if any memory of the host will do. Throws CL_OUT_OF_RESOURCES.
  virtual std::shared_ptr<std::byte> allocateShared(std::size_t /*size*/, bool /*staysOnDevice*/) {
    return nullptr;
  }

  // One side is in this domain. The other is on the host, or in a domain of the same kind.
  virtual void transfer(std::byte* to, const std::byte* from, std::size_t size) = 0;

 protected:
  ~MemoryDomain() = default;
};

}  // namespace heddle::runtime
