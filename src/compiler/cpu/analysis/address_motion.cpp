#include "compiler/cpu/analysis/address_motion.h"

#include <llvm/IR/Instructions.h>

#include "compiler/cpu/analysis/access_pattern.h"
#include "compiler/cpu/target/target.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

// `access` is a load, a store or an atomic update.
Value* addressOf(const Instruction& access) {
  return access.getOperand(isa<StoreInst>(access) ? StoreInst::getPointerOperandIndex() : 0);
}

// Returns parameter shapes for an artificial vector of two lanes: a work-item, and its counterpart
// in the next packet or group.
std::vector<Shape> thisAndNextGroup(const WorkItem& item, const PacketLayout& packet) {
  std::vector<Shape> shapes(kFirstArgument, Shape::uniform());
  if (item.positions == Positions::Global) {
    shapes[kPosition + packet.order[0]].offsets = {0, packet.extent[packet.order[0]]};
  } else if (item.groupSize) {
    shapes[kGroupId].offsets = {0, 1};
    shapes[kOrigin].offsets = {0, (*item.groupSize)[0]};
  }
  return shapes;
}

}  // namespace

std::optional<StridedAddress> StridedAddress::of(Value* pointer, const Loop& loop,
                                                 LoopFacts& facts) {
  const auto* address = dyn_cast<SCEVAddRecExpr>(facts.evolution.getSCEV(pointer));
  if (address == nullptr || address->getLoop() != &loop) return std::nullopt;
  const auto* stride = dyn_cast<SCEVConstant>(address->getStepRecurrence(facts.evolution));
  if (stride == nullptr || !stride->getAPInt().isSignedIntN(32)) return std::nullopt;
  return StridedAddress{address->getStart(), stride->getAPInt().getSExtValue()};
}

AddressMotion::AddressMotion(Function& function, const WorkItem& item, const PacketLayout& packet)
    : function_(function),
      item_(item),
      packet_(packet),
      flow_(function),
      shapes_(function, flow_, packet.simd, parameterShapes(item, packet)),
      loopFacts_(function) {}

Shape AddressMotion::byLane(const Instruction& access) const {
  return shapes_.of(addressOf(access));
}

bool AddressMotion::isScattered(const Instruction& access) const {
  const AccessPattern pattern =
      findPattern(byLane(access), packet_.simd, 0, accessSize(access), std::array{0U});
  return pattern.kind == AccessPattern::Kind::Scattered;
}

const SCEV* AddressMotion::byIteration(const Instruction& access) {
  const Loop* loop = loopOf(access);
  if (loop == nullptr || !loopFacts_.isAffordable()) return nullptr;

  ScalarEvolution& evolution = loopFacts_.evolution;
  const SCEV* address = evolution.getSCEV(addressOf(access));
  if (!evolution.isLoopInvariant(evolution.getPointerBase(address), loop)) return nullptr;

  const SCEV* offset = evolution.getTruncateExpr(evolution.removePointerBase(address),
                                                 Type::getInt32Ty(access.getContext()));
  const auto* recurrence = dyn_cast<SCEVAddRecExpr>(offset);
  if (recurrence == nullptr || recurrence->getLoop() != loop || !recurrence->isAffine())
    return nullptr;
  return recurrence->getStepRecurrence(evolution);
}

std::optional<std::int64_t> AddressMotion::constantByIteration(const Instruction& access) {
  const auto* stride = dyn_cast_if_present<SCEVConstant>(byIteration(access));
  return stride ? std::optional(stride->getAPInt().getSExtValue()) : std::nullopt;
}

std::optional<std::int64_t> AddressMotion::byRow(const Instruction& access) {
  if (!rows_) {
    PacketLayout twoRows = packet_;
    twoRows.extent[packet_.order[1]] *= 2;
    twoRows.simd.interleaveFactor *= 2;
    rows_.emplace(function_, flow_, twoRows.simd, parameterShapes(item_, twoRows));
  }
  const Shape shape = rows_->of(addressOf(access));
  if (shape.kind != Shape::Kind::Shared) return std::nullopt;
  return shape.offset(packet_.simd.slots());
}

std::optional<std::int64_t> AddressMotion::byGroup(const Instruction& access) {
  if (!groups_)
    groups_.emplace(function_, flow_, SimdLayout{.lanes = 2}, thisAndNextGroup(item_, packet_));
  const Shape shape = groups_->of(addressOf(access));
  return shape.isAffine() ? std::optional(shape.offset(1)) : std::nullopt;
}

std::vector<std::set<std::int64_t>> cacheLinesOf(const Shape& address, SimdLayout layout) {
  const bool isShared = address.kind == Shape::Kind::Shared;
  std::vector<std::set<std::int64_t>> lines(isShared ? 1 : layout.interleaveFactor);
  for (unsigned slot = 0; slot < layout.slots(); ++slot) {
    lines[isShared ? 0 : slot / layout.lanes].insert(address.offset(slot) & -kCacheLineBytes);
  }
  return lines;
}

}  // namespace heddle::compiler
