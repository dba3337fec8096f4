// Chooses which work-items run together as one pass.
#pragma once

#include "compiler/cpu/analysis/shape.h"
#include "compiler/cpu/item/work_item.h"

namespace heddle::compiler {

class Optimizer;
class Target;

// A pass is a block of work-items, whose sides are powers of two.
struct PacketLayout {
  Extent extent{1, 1, 1};
  // The dimensions, from the one along which neighbouring slots lie to the slowest.
  Extent order{0, 1, 2};
  SimdLayout simd;
  // Only the first kCount slots are active. Such a pass lies in one row.
  bool isMasked = false;

  bool isScalar() const { return simd.slots() == 1; }
};

// At least one of the two. With both, partial passes do the edges and what whole ones give up.
// A kernel with barriers has only one.
struct Plan {
  std::optional<PacketLayout> unmasked;
  std::optional<PacketLayout> masked;
  // The choice was close enough to be wrong.
  bool hasCandidate = false;

  const PacketLayout& largest() const { return unmasked ? *unmasked : *masked; }
  bool isScalar() const { return unmasked && unmasked->isScalar(); }
};

// Whether work-items run one at a time whatever it costs.
bool mustBeScalar(const WorkItem& item);

// May unroll loops of the item to suit the plan.
Plan makePlan(const WorkItem& item, unsigned subGroupSize, const Target& target,
              Optimizer& optimizer);

// Unrolls the loops in which each lane of `single` walks along a row. Returns whether there were
// any.
bool unrollForRows(const WorkItem& item, const PacketLayout& single, Optimizer& optimizer);

// Such an item runs alone.
bool hasLargePrivateArrays(const llvm::Function& item);

// Of the position and the slot.
std::vector<Shape> parameterShapes(const WorkItem& item, const PacketLayout& plan);

// How far positions run in each dimension, if that is known.
std::optional<Extent> positionRange(const WorkItem& item);

}  // namespace heddle::compiler
