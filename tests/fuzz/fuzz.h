#pragma once

#include <cstdint>
#include <cstdlib>
#include <span>

namespace heddle::fuzz {

using Input = std::span<const std::uint8_t>;

inline void expect(bool condition) {
  if (!condition) std::abort();
}

// Random bytes are almost never a message, so an input also serves as changes to a valid one:
// each three bytes are a place and a new value.
template <typename Bytes>
Bytes patched(Bytes valid, Input changes) {
  for (; changes.size() >= 3; changes = changes.subspan(3)) {
    valid[(changes[0] + (changes[1] << 8)) % valid.size()] = changes[2];
  }
  return valid;
}

}  // namespace heddle::fuzz
