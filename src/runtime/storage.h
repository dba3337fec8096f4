// The bytes of a memory object and of its views. There is a copy in each memory domain that has
// needed one, and each copy knows which of its bytes are valid.
#pragma once

#include <mutex>
#include <vector>

#include "runtime/allocation.h"
#include "runtime/byte_ranges.h"
#include "runtime/context.h"
#include "runtime/memory_domain.h"

namespace heddle::runtime {

// What an operation does with some bytes.
enum class Use : std::uint8_t {
  Read,
  Modify,     // It may read and write any of them.
  Overwrite,  // It needs none of their values.
};

class Storage {
 public:
  // With CL_MEM_USE_HOST_PTR, `hostPointer` is the host's copy.
  Storage(Context& context, cl_mem_flags flags, std::size_t size, void* hostPointer);

  // False if all devices of the context work on the host's copy. Then nothing ever moves.
  bool migrates() const { return migrates_; }

  // Makes the copy if there is none, or throws. It stays at this address.
  std::byte* addressIn(MemoryDomain* domain) { return migrates_ ? reserve(domain) : host_.load(); }

  // Returns null if there is none yet.
  std::byte* hostCopy() const { return host_; }

  // Makes the range valid in that domain, and if it is to be written, only there. The domain's copy
  // must exist.
  void acquire(MemoryDomain* domain, ByteRange range, Use use);

  // For checked mode on a device that scrambles new memory: a flag for each byte, which says
  // whether anything has written it. Otherwise it is null.
  std::atomic<bool>* writtenFlags() { return written_.empty() ? nullptr : written_.data(); }
  void markWritten(ByteRange range);

 private:
  struct Copy {
    MemoryDomain* domain = nullptr;
    std::byte* address = nullptr;
    std::shared_ptr<std::byte> block;
    ByteRanges valid;
  };

  std::byte* reserve(MemoryDomain* domain);
  void allocateOnHost();
  void fetch(Copy& target, ByteRange range);

  Context& context_;
  std::size_t size_;
  bool migrates_;
  bool wantsPinnedCopy_;
  Allocation hostAllocation_;
  std::atomic<std::byte*> host_;
  std::vector<std::atomic<bool>> written_;

  std::mutex mutex_;
  std::vector<Copy> copies_;
};

}  // namespace heddle::runtime
