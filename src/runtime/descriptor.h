#pragma once

#include <unistd.h>

#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace heddle::runtime {

// Owns a file descriptor, or the -1 of a call that failed.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.abandon()) {}

  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }

  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  int number() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

  // Forgets the descriptor without closing it.
  int abandon() { return std::exchange(number_, -1); }

  // Nothing unless it is a regular file that can be read.
  std::optional<std::vector<std::uint8_t>> readFile() const;

  // Fills an empty file.
  bool writeFile(std::span<const std::uint8_t> bytes) const;

 private:
  int number_;
};

}  // namespace heddle::runtime
