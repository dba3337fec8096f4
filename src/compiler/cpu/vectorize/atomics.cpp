#include "compiler/cpu/vectorize/atomics.h"

#include "compiler/cpu/vectorize/across_lanes.h"
#include "compiler/cpu/vectorize/addresses.h"
#include "compiler/cpu/vectorize/widen.h"
#include "compiler/support/address_space.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

// Returns the operation that merges the operands of several updates into one, if there is one.
std::optional<LaneOperation> combinationFor(AtomicRMWInst::BinOp operation) {
  switch (operation) {
    case AtomicRMWInst::Add:
    case AtomicRMWInst::Sub: return LaneOperation::Add;
    case AtomicRMWInst::And: return LaneOperation::And;
    case AtomicRMWInst::Or: return LaneOperation::Or;
    case AtomicRMWInst::Xor: return LaneOperation::Xor;
    case AtomicRMWInst::Min: return LaneOperation::Min;
    case AtomicRMWInst::Max: return LaneOperation::Max;
    case AtomicRMWInst::UMin: return LaneOperation::UnsignedMin;
    case AtomicRMWInst::UMax: return LaneOperation::UnsignedMax;
    default: return std::nullopt;
  }
}

Value* update(PacketWriter& writer, const AtomicRMWInst& original, Value* pointer, Value* operand) {
  return writer.builder.CreateAtomicRMW(original.getOperation(), pointer, operand,
                                        original.getAlign(), original.getOrdering(),
                                        original.getSyncScopeID());
}

Value* writeCombined(PacketWriter& writer, AtomicRMWInst& original, const LaneCombiner& combiner,
                     unsigned vectorIndex) {
  IRBuilder<>& builder = writer.builder;
  Value* operands = combiner.activeLanes(original.getValOperand(), vectorIndex);
  Value* total =
      builder.CreateExtractElement(combiner.reduce(operands, writer.layout.lanes), uint64_t{0});
  Value* pointer =
      writer.safePointer(writer.scalar(original.getPointerOperand(), vectorIndex), vectorIndex);
  Value* old =
      builder.CreateVectorSplat(writer.layout.lanes, update(writer, original, pointer, total));

  Value* before = combiner.scan(operands, false);
  return original.getOperation() == AtomicRMWInst::Sub ? builder.CreateSub(old, before)
                                                       : combiner.combine(old, before);
}

Value* writeUnrolled(PacketWriter& writer, AtomicRMWInst& original, unsigned vectorIndex) {
  Addresses addresses(writer, original.getPointerOperand(), vectorIndex);
  Value* results = PoisonValue::get(writer.wide(original.getType()));
  for (unsigned lane = 0; lane < writer.layout.lanes; ++lane) {
    Value* operand =
        writer.lane(original.getValOperand(), vectorIndex, writer.builder.getInt32(lane));
    Value* old = update(writer, original, addresses.ofLane(lane, !writer.mask.isFull), operand);
    results = writer.builder.CreateInsertElement(results, old, lane);
  }
  return results;
}

}  // namespace

void writeAtomic(PacketWriter& writer, AtomicRMWInst& update) {
  const std::optional<LaneOperation> operation = combinationFor(update.getOperation());
  const bool combines = operation && writer.shapes.isFlat(update.getPointerOperand()) &&
                        writer.optimizations.fires("atomic-combining");
  const bool unrolls = writer.mask.isFull && update.getPointerAddressSpace() == kLocalSpace;
  if (!combines && !unrolls) return runPerLane(writer, update);

  Widened result;
  for (unsigned vectorIndex = 0; vectorIndex < writer.layout.interleaveFactor; ++vectorIndex) {
    result.vectors.push_back(combines
                                 ? writeCombined(writer, update, {writer, *operation}, vectorIndex)
                                 : writeUnrolled(writer, update, vectorIndex));
  }
  writer.define(&update, std::move(result));
}

void writeAtomic(PacketWriter& writer, LoadInst& load) {
  Value* pointer = load.getPointerOperand();
  if (!writer.shapes.isFlat(pointer) || !writer.optimizations.fires("atomic-combining"))
    return runPerLane(writer, load);

  Widened result;
  for (unsigned vectorIndex = 0; vectorIndex < writer.layout.interleaveFactor; ++vectorIndex) {
    Instruction* once = load.clone();
    once->setOperand(0, writer.safePointer(writer.scalar(pointer, vectorIndex), vectorIndex));
    result.vectors.push_back(
        writer.builder.CreateVectorSplat(writer.layout.lanes, writer.builder.Insert(once)));
  }
  writer.define(&load, std::move(result));
}

}  // namespace heddle::compiler
