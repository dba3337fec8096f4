// Classifies how the elements that one vector loads or stores lie in memory.
#pragma once

#include <span>

#include "compiler/cpu/analysis/shape.h"

namespace heddle::compiler {

struct AccessPattern {
  enum class Kind : std::uint8_t {
    Scattered,
    Broadcast,  // All lanes have one address.
    Dense,      // The lanes have consecutive elements.
    Chunks,     // A few vector-sized ranges of memory hold all the elements.
  };

  Kind kind = Kind::Scattered;
  // These give each lane's address, each chunk's start and the last element that is accessed, all
  // in elements from the first lane's address.
  std::vector<std::int64_t> lanes;
  std::vector<std::int64_t> chunks;
  std::int64_t last = 0;
  // Whether some element is accessed by more than one lane.
  bool repeats = false;
  // Whether the lanes access consecutive records of `chunks.size()` elements, a power of two.
  bool isInterleaved = false;
};

// Each lane accesses the elements at the offsets `fields` from its address. The offsets must ascend
// from 0.
AccessPattern findPattern(const Shape& address, SimdLayout layout, unsigned vectorIndex,
                          unsigned elementSize, std::span<const unsigned> fields);

}  // namespace heddle::compiler
