#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>

#include "os/mapping.h"

namespace heddle::runtime {

constexpr std::uint64_t divideRoundingUp(std::uint64_t value, std::uint64_t divisor) {
  return (value / divisor) + (value % divisor != 0 ? 1 : 0);
}

constexpr std::uint64_t roundUp(std::uint64_t value, std::uint64_t multiple) {
  return divideRoundingUp(value, multiple) * multiple;
}

// Memory for kernels to work on. Large blocks get huge pages, and start at differing offsets so
// that the same index in equal buffers does not fall into the same cache set.
class Allocation {
 public:
  Allocation() = default;

  // The alignment is at least that of the widest OpenCL type. Throws std::bad_alloc.
  explicit Allocation(std::size_t size, std::size_t alignment = 0);

  Allocation(Allocation&& other) noexcept = default;
  Allocation& operator=(Allocation&& other) noexcept;
  ~Allocation();

  // The size of all large blocks that exist. The library keeps count, since Linux would promise any
  // amount and kill the process when it is used.
  static std::size_t totalSize();

  // Fills it with bytes that are a large negative number, as any type.
  void scramble() const { std::fill_n(data_, size_, std::byte{0xCD}); }

  std::byte* data() const { return data_; }
  std::size_t size() const { return size_; }

 private:
  struct Free {
    void operator()(void* block) const { std::free(block); }
  };

  // A small block comes from the heap, and a large one is a mapping of its own.
  std::unique_ptr<void, Free> heapBlock_;
  os::Mapping mapping_;
  std::byte* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace heddle::runtime
