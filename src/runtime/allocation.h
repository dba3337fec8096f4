#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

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

  // Of all large blocks that exist. Linux would promise any amount, and kill when it is used.
  static std::size_t totalSize();

  std::byte* data() const { return data_; }
  std::size_t size() const { return size_; }

 private:
  struct Release {
    std::size_t mappedSize;  // 0 for a block from the heap.
    void operator()(void* block) const;
  };

  std::unique_ptr<void, Release> block_{nullptr, Release{0}};
  std::byte* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace heddle::runtime
