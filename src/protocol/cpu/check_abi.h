// What a checked kernel asks of the library through Launch::hostCall. The first argument of each
// service is a Probe. Kernel.checks describes its sites and origins.
#pragma once

#include <cstdint>

namespace heddle::protocol {

// The further arguments of each.
enum CheckService : std::uint32_t {
  // The address, that of its origin, and a digest of what is stored or else the size of a block.
  // Returns the address to use, which is a harmless one after a fault.
  kCheckAccess = 256,
  // None. The divisor is zero.
  kCheckDivision,
  // None. The work-item is about to wait.
  kCheckBarrier,
  // The image, then x and y, then z and the sampler, as halves of words.
  kCheckImage,
};

// In kCheckImage's sampler: the coordinates are floats.
inline constexpr std::uint32_t kRealCoordinates = 1U << 31;

struct Probe {
  std::uint32_t site;
  std::uint16_t item;  // The linear local id.
  std::uint16_t origin;
};

inline constexpr unsigned kSiteBits = 19;

// The first two origins. One is for pointers that were read from memory or made from numbers, and
// the other for the built-in library's own.
inline constexpr std::uint16_t kUnknownOrigin = 0;
inline constexpr std::uint16_t kTrustedOrigin = 1;

}  // namespace heddle::protocol
