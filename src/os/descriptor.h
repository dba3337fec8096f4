#pragma once

#include <cstdint>
#include <utility>

namespace heddle::os {

// A file's device and inode.
using FileIdentity = std::pair<std::uint64_t, std::uint64_t>;

// Owns a file descriptor, or the -1 of a call that failed.
//
// The application may close any descriptor, and open a file of its own under the same number. So
// this remembers which file it holds, and neither uses nor closes a number that names another.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number);
  Descriptor(Descriptor&& other) noexcept { *this = std::move(other); }
  ~Descriptor();

  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    std::swap(identity_, other.identity_);
    return *this;
  }

  // Returns -1 once the application has closed it, so ask again for each use.
  int number() const;
  explicit operator bool() const { return number_ >= 0; }
  FileIdentity identity() const { return identity_; }

  // Forgets the descriptor without closing it.
  int abandon() { return std::exchange(number_, -1); }

  // Whether this user owns the file, and no other can write to it.
  bool isPrivate() const;

 private:
  int number_ = -1;
  FileIdentity identity_;
};

}  // namespace heddle::os
