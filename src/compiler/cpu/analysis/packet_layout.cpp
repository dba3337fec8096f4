#include "compiler/cpu/analysis/packet_layout.h"

#include <bit>

namespace heddle::compiler {

std::vector<Shape> parameterShapes(const WorkItem& item, const PacketLayout& packet) {
  const ShapeAlgebra algebra(packet.simd, 32);
  const std::optional<Extent> range = positionRange(item);
  std::vector<Shape> shapes(kSlot + 1, Shape::uniform());

  unsigned stride = 1;
  for (const unsigned dimension : packet.order) {
    Shape& shape = shapes[kPosition + dimension];
    const unsigned extent = packet.extent[dimension];
    for (unsigned slot = 0; slot < packet.simd.slots(); ++slot) {
      shape.offsets.push_back(slot / stride % extent);
    }
    stride *= extent;

    // Global ids may start anywhere, but the loop over unmasked packets aligns them in the
    // dimension that the lanes run along.
    const bool isAligned =
        item.positions != Positions::Global || (!packet.isMasked && dimension == packet.order[0]);
    if (isAligned) shape.knownBits = std::countr_zero(extent);
    if (range && (*range)[dimension] <= extent) shape.knownBits = 64;
    shape = algebra.normalize(shape);
  }

  shapes[kSlot] = Shape::slots(packet.simd.slots());
  return shapes;
}

std::optional<Extent> positionRange(const WorkItem& item) {
  if (item.groupSize && item.positions == Positions::Linear)
    return Extent{volume(*item.groupSize), 1, 1};
  return item.groupSize;
}

}  // namespace heddle::compiler
