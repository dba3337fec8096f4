// A packet is the block of work-items that run together, as the lanes of one or more vectors.
#pragma once

#include <optional>
#include <vector>

#include "compiler/cpu/analysis/shape.h"
#include "compiler/cpu/item/work_item.h"

namespace heddle::compiler {

struct PacketLayout {
  // Each side is a power of two.
  Extent extent{1, 1, 1};
  // The dimensions, from the one along which neighbouring slots lie to the slowest.
  Extent order{0, 1, 2};
  SimdLayout simd;
  // Only the first kCount slots are active. Such a pass lies in one row.
  bool isMasked = false;

  bool isScalar() const { return simd.slots() == 1; }
};

inline unsigned volume(const Extent& extent) {
  return extent[0] * extent[1] * extent[2];
}

// The shapes of the item's parameters that differ within a packet: its position and its slot.
std::vector<Shape> parameterShapes(const WorkItem& item, const PacketLayout& packet);

// How far positions run in each dimension, if that is known.
std::optional<Extent> positionRange(const WorkItem& item);

}  // namespace heddle::compiler
