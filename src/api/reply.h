// The last three parameters of every clGet*Info.
#pragma once

#include <cstring>
#include <span>
#include <string>
#include <type_traits>

#include "runtime/error.h"

namespace heddle::api {

class Reply {
 public:
  Reply(std::size_t capacity, void* value, std::size_t* size)
      : capacity_(capacity), value_(value), size_(size) {}

  // The type is always spelled out, since it decides the size.
  template <typename T>
  void with(std::type_identity_t<T> value) const {
    withList<T>({&value, 1});
  }

  template <typename T>
  void withList(std::span<const std::type_identity_t<T>> values) const {
    withBytes(values.data(), values.size_bytes());
  }

  void withText(const std::string& text) const { withBytes(text.c_str(), text.size() + 1); }

  void withBytes(const void* bytes, std::size_t size) const {
    if (reserve(size) != nullptr && size != 0) std::memcpy(value_, bytes, size);
  }

  // Returns where an answer of that size goes, or null if only its size is wanted.
  void* reserve(std::size_t size) const {
    runtime::require(value_ == nullptr || capacity_ >= size, CL_INVALID_VALUE,
                     "the answer takes {} bytes but there is room for {}", size, capacity_);
    if (size_ != nullptr) *size_ = size;
    return value_;
  }

  std::size_t capacity() const { return capacity_; }

 private:
  std::size_t capacity_;
  void* value_;
  std::size_t* size_;
};

[[noreturn]] inline void unknownQuery(cl_uint name) {
  runtime::fail(CL_INVALID_VALUE, "unknown query {:#x}", name);
}

}  // namespace heddle::api
