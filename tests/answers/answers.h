// Valid kernels, each written to break a precondition that the compiler or the library could
// forget.
#pragma once

#include <gmock/gmock.h>
#include <sys/mman.h>
#include <unistd.h>

#include <span>
#include <vector>

#include "support/opencl.h"

namespace heddle::test {

inline constexpr auto kOpenCl3 = "-cl-std=CL3.0";

// {value(0), value(1), ...}
template <typename Function>
auto tabulate(std::size_t count, Function value) {
  std::vector<std::decay_t<decltype(value(0))>> values(count);
  for (std::size_t index = 0; index < count; ++index) {
    values[index] = value(static_cast<int>(index));
  }
  return values;
}

// Zeros that end where an inaccessible page begins. Only the pages that are touched take memory.
template <typename T>
class GuardedArray : public std::span<T> {
 public:
  explicit GuardedArray(std::size_t count)
      : page_(getpagesize()), bytes_((count * sizeof(T) + page_ - 1) / page_ * page_) {
    start_ = static_cast<std::byte*>(mmap(nullptr, bytes_ + page_, PROT_READ | PROT_WRITE,
                                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
    if (start_ == MAP_FAILED || mprotect(start_ + bytes_, page_, PROT_NONE) != 0)
      throw std::bad_alloc();
    std::span<T>::operator=({reinterpret_cast<T*>(start_ + bytes_) - count, count});
  }

  GuardedArray(const GuardedArray&) = delete;
  ~GuardedArray() { munmap(start_, bytes_ + page_); }

  Owned<cl_mem> buffer() const {
    return create(clCreateBuffer, context(), CL_MEM_USE_HOST_PTR, this->size_bytes(), this->data());
  }

 private:
  std::size_t page_;
  std::size_t bytes_;
  std::byte* start_;
};

}  // namespace heddle::test
