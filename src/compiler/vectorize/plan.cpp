#include "compiler/vectorize/plan.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include <bit>

#include "compiler/backend/target.h"
#include "compiler/vectorize/control_flow.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

// Past this, a copy for each lane no longer fits any cache.
constexpr std::uint64_t kMaxPrivateSize = 32 << 10;
// Past this many instructions, a second copy of the code costs more time than it saves.
constexpr unsigned kMaxDuplicatedSize = 1500;

std::uint64_t privateSize(const Function& item) {
  std::uint64_t size = 0;
  for (const Instruction& instruction : instructions(item)) {
    if (const auto* variable = dyn_cast<AllocaInst>(&instruction)) {
      size += variable->getAllocationSize(item.getDataLayout()).value_or(TypeSize::getZero());
    }
  }
  return size;
}

// The largest block of at most `slots` work-items that tiles `range`.
Extent blockWithin(const Extent& range, const Extent& order, unsigned slots) {
  Extent extent{1, 1, 1};
  for (const unsigned dimension : order) {
    extent[dimension] = std::min(slots, 1U << std::countr_zero(range[dimension]));
    slots /= extent[dimension];
  }
  return extent;
}

unsigned volume(const Extent& extent) {
  return extent[0] * extent[1] * extent[2];
}

}  // namespace

std::optional<Extent> positionRange(const WorkItem& item) {
  if (item.groupSize && item.positions == Positions::Linear)
    return Extent{volume(*item.groupSize), 1, 1};
  return item.groupSize;
}

std::vector<Shape> parameterShapes(const WorkItem& item, const PassPlan& plan) {
  const ShapeAlgebra algebra(plan.layout, 32);
  const std::optional<Extent> range = positionRange(item);
  std::vector<Shape> shapes(kSlot + 1, Shape::uniform());

  unsigned step = 1;
  for (const unsigned dimension : plan.order) {
    Shape& shape = shapes[kPosition + dimension];
    const unsigned extent = plan.extent[dimension];
    for (unsigned slot = 0; slot < plan.layout.slots(); ++slot) {
      shape.offsets.push_back(slot / step % extent);
    }
    step *= extent;

    // Global ids start anywhere, but the loop over whole passes aligns them along the lanes.
    const bool isAligned =
        item.positions != Positions::Global || (!plan.isPartial && dimension == plan.order[0]);
    if (isAligned) shape.knownBits = std::countr_zero(extent);
    if (range && (*range)[dimension] <= extent) shape.knownBits = 64;
    shape = algebra.normalize(shape);
  }

  shapes[kSlot] = Shape::constant(0);
  for (unsigned slot = 0; slot < plan.layout.slots(); ++slot) {
    shapes[kSlot].offsets.push_back(slot);
  }
  return shapes;
}

Plan makePlan(const WorkItem& item, unsigned subGroupSize, bool isHot, const Target& target,
              Optimizer& optimizer) {
  Function& function = *item.function;
  const Traits& traits = item.traits;
  const std::optional<Extent> range = positionRange(item);
  const bool mustBeScalar = waitsForOthers(function) || privateSize(function) > kMaxPrivateSize ||
                            (range && volume(*range) == 1);
  if (mustBeScalar && !traits.usesSubGroups) return {.whole = PassPlan{}};

  normalizeControlFlow(function, optimizer);
  const ControlFlow flow(function);
  const unsigned lanes = traits.usesSubGroups ? subGroupSize : target.lanes();
  const unsigned size = function.getInstructionCount();
  const bool isSmall = size < (isHot ? 400 : 100);
  const unsigned parts = !traits.usesSubGroups && isSmall && !flow.loops().empty() ? 4 : 1;

  const PassPlan partial{.extent = {lanes, 1, 1}, .layout = {lanes, 1}, .isPartial = true};
  if (range) {
    const Extent extent = blockWithin(*range, partial.order, lanes * parts);
    if (volume(extent) < lanes) return {.partial = partial};
    return {.whole = PassPlan{.extent = extent, .layout = {lanes, volume(extent) / lanes}}};
  }
  if (traits.hasBarrier || traits.usesSubGroups || (size > kMaxDuplicatedSize && !isHot)) {
    return {.partial = partial};
  }
  return {PassPlan{.extent = {lanes * parts, 1, 1}, .layout = {lanes, parts}}, partial};
}

}  // namespace heddle::compiler
