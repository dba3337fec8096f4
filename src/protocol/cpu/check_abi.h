// What a checked kernel asks of the library through Launch::hostCall. The first argument of each
// service is a Probe. Kernel.checks describes its sites and origins.
#pragma once

#include <cstdint>

namespace heddle::protocol {

// Each comment describes the arguments that follow the Probe.
enum CheckService : std::uint32_t {
  // Takes the address, the address of its origin, and either a digest of the stored value or the
  // size of a block. Returns the address to use, which is a harmless one after a fault.
  kCheckAccess = 256,
  // Takes nothing. It reports a division by zero.
  kCheckDivision,
  // Takes nothing. It reports that the work-item is about to wait at a barrier.
  kCheckBarrier,
  // Takes the image, a word that packs x and y, and a word that packs z and the sampler.
  kCheckImage,
};

// This bit of kCheckImage's sampler says that the coordinates are floats.
inline constexpr std::uint32_t kRealCoordinates = 1U << 31;

struct Probe {
  std::uint32_t site;
  std::uint16_t item;  // The linear local id.
  std::uint16_t origin;
};

inline constexpr unsigned kSiteBits = 19;

// Two origins are reserved. The first is for pointers that were loaded from memory or made from
// integers, and the second for the built-in library's own.
inline constexpr std::uint16_t kUnknownOrigin = 0;
inline constexpr std::uint16_t kTrustedOrigin = 1;

}  // namespace heddle::protocol
