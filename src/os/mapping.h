#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "os/file.h"

namespace heddle::os {

// Owns a range of virtual memory. It converts to false if it is empty or could not be made.
class Mapping {
 public:
  enum class Kind {
    Private,   // Zeroed memory.
    Shared,    // The same, but the child of a fork shares it and gets no copy.
    Reserved,  // Addresses only, with no access yet.
  };

  Mapping() = default;
  Mapping(std::size_t size, Kind kind);
  Mapping(Mapping&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}
  ~Mapping();

  Mapping& operator=(Mapping&& other) noexcept {
    std::swap(bytes_, other.bytes_);
    return *this;
  }

  explicit operator bool() const { return !bytes_.empty(); }
  std::byte* data() const { return bytes_.data(); }
  std::size_t size() const { return bytes_.size(); }

  // The offset of the first address that is a multiple of `alignment`, a power of two.
  std::size_t alignedOffset(std::size_t alignment) const {
    return -reinterpret_cast<std::uintptr_t>(data()) & (alignment - 1);
  }

  // Each of these acts on a part that starts at a page boundary.
  void adviseHugePages(std::size_t offset, std::size_t size);
  bool allowWriting(std::size_t offset, std::size_t size);
  bool mapReadOnly(std::size_t offset, std::size_t size, const File& file, std::uint64_t fileOffset,
                   bool isCode);

 private:
  std::span<std::byte> bytes_;
};

std::size_t pageSize();

// Whether any mapping of the process holds the address.
bool isMapped(std::uint64_t address);

}  // namespace heddle::os
