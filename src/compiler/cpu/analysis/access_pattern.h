// How the elements that a part reads or writes lie in memory.
#pragma once

#include <span>

#include "compiler/cpu/analysis/shape.h"

namespace heddle::compiler {

struct AccessPattern {
  enum class Kind : std::uint8_t {
    Scattered,
    Broadcast,  // All lanes have one address.
    Dense,      // Lane after lane.
    Chunks,     // A few vectors' worth of memory hold them all.
  };

  Kind kind = Kind::Scattered;
  // All in elements from the first lane's address.
  std::vector<std::int64_t> lanes;
  std::vector<std::int64_t> chunks;
  std::int64_t last = 0;
  // Several lanes want one element.
  bool repeats = false;
  // Each lane has a record of `windows.size()` elements, a power of two, right after its
  // neighbour's.
  bool isInterleaved = false;
};

// Each lane wants the elements at `fields` from its address. They ascend from 0.
AccessPattern findPattern(const Shape& address, SimdLayout layout, unsigned vectorIndex,
                          unsigned elementSize, std::span<const unsigned> fields);

}  // namespace heddle::compiler
