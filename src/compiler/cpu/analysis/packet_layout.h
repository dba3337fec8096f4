// A packet is the block of work-items that run together, as the lanes of one or more vectors.
#pragma once

#include <optional>
#include <vector>

#include "compiler/cpu/analysis/shape.h"
#include "compiler/cpu/item/work_item.h"

namespace heddle::compiler {

struct PacketLayout {
  // The packet's size in each dimension is a power of two.
  Extent extent{1, 1, 1};
  // Lists the dimensions from the one that varies fastest between slots to the slowest.
  Extent order{0, 1, 2};
  SimdLayout simd;
  // In a masked packet only the first kCount slots are active. Such a packet lies in one row.
  bool isMasked = false;

  bool isScalar() const { return simd.slots() == 1; }
};

inline unsigned volume(const Extent& extent) {
  return extent[0] * extent[1] * extent[2];
}

// Returns the shapes of the work-item function's parameters that differ within a packet: the
// position and the slot.
std::vector<Shape> parameterShapes(const WorkItem& item, const PacketLayout& packet);

// Returns the number of positions in each dimension, if it is known.
std::optional<Extent> positionRange(const WorkItem& item);

}  // namespace heddle::compiler
