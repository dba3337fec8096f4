#include "compiler/cpu/vectorize/across_lanes.h"

namespace heddle::compiler {

using namespace llvm;

Value* LaneCombiner::combine(Value* a, Value* b) const {
  IRBuilder<>& builder = writer_.builder;
  const bool isFloat = a->getType()->isFPOrFPVectorTy();
  const auto call = [&](Intrinsic::ID id) { return builder.CreateBinaryIntrinsic(id, a, b); };
  switch (operation_) {
    case LaneOperation::Add: return isFloat ? builder.CreateFAdd(a, b) : builder.CreateAdd(a, b);
    case LaneOperation::Multiply:
      return isFloat ? builder.CreateFMul(a, b) : builder.CreateMul(a, b);
    case LaneOperation::Min: return call(isFloat ? Intrinsic::minnum : Intrinsic::smin);
    case LaneOperation::Max: return call(isFloat ? Intrinsic::maxnum : Intrinsic::smax);
    case LaneOperation::UnsignedMin: return call(Intrinsic::umin);
    case LaneOperation::UnsignedMax: return call(Intrinsic::umax);
    case LaneOperation::And: return builder.CreateAnd(a, b);
    case LaneOperation::Or: return builder.CreateOr(a, b);
    default: return builder.CreateXor(a, b);
  }
}

Constant* LaneCombiner::identity(Type* type) const {
  const bool isFloat = type->isFPOrFPVectorTy();
  const unsigned bits = type->getScalarSizeInBits();
  switch (operation_) {
    case LaneOperation::Multiply:
      return isFloat ? ConstantFP::get(type, 1) : ConstantInt::get(type, 1);
    case LaneOperation::Min:
      return isFloat ? ConstantFP::getInfinity(type)
                     : ConstantInt::get(type, APInt::getSignedMaxValue(bits));
    case LaneOperation::Max:
      return isFloat ? ConstantFP::getInfinity(type, true)
                     : ConstantInt::get(type, APInt::getSignedMinValue(bits));
    case LaneOperation::UnsignedMin:
    case LaneOperation::And: return Constant::getAllOnesValue(type);
    default: return Constant::getNullValue(type);
  }
}

// Unlike OpenCL's identities, these leave -0 and NaN as they are.
Constant* LaneCombiner::neutral(Type* type) const {
  if (!type->isFPOrFPVectorTy() || operation_ == LaneOperation::Multiply) return identity(type);
  return operation_ == LaneOperation::Add ? ConstantFP::getNegativeZero(type)
                                          : ConstantFP::getQNaN(type);
}

Value* LaneCombiner::activeLanes(Value* original, unsigned vectorIndex) const {
  Value* vector = writer_.vector(original, vectorIndex);
  return writer_.builder.CreateSelect(writer_.mask.vectors[vectorIndex], vector,
                                      neutral(vector->getType()));
}

Value* LaneCombiner::reduce(Value* vector, unsigned cluster) const {
  for (unsigned distance = cluster / 2; distance > 0; distance /= 2) {
    SmallVector<int> partners;
    for (unsigned lane = 0; lane < writer_.layout.lanes; ++lane) {
      partners.push_back(lane ^ distance);
    }
    vector = combine(vector, writer_.builder.CreateShuffleVector(vector, partners));
  }
  return vector;
}

Value* LaneCombiner::shiftUp(Value* vector, unsigned distance, Constant* fill) const {
  SmallVector<int> sources;
  for (unsigned lane = 0; lane < writer_.layout.lanes; ++lane) {
    sources.push_back(writer_.layout.lanes + lane - distance);
  }
  return writer_.builder.CreateShuffleVector(fill, vector, sources);
}

Value* LaneCombiner::scan(Value* vector, bool inclusive) const {
  if (!inclusive) vector = shiftUp(vector, 1, identity(vector->getType()));
  for (unsigned distance = 1; distance < writer_.layout.lanes; distance *= 2) {
    vector = combine(shiftUp(vector, distance, neutral(vector->getType())), vector);
  }
  return vector;
}

namespace {

std::uint64_t constantArgument(const CallInst& call, unsigned index) {
  return cast<ConstantInt>(call.getArgOperand(index))->getZExtValue();
}

Value* ballot(PacketWriter& writer, CallInst& call, unsigned vectorIndex) {
  IRBuilder<>& builder = writer.builder;
  Value* votes = builder.CreateIsNotNull(writer.vector(call.getArgOperand(0), vectorIndex));
  votes = builder.CreateLogicalAnd(writer.mask.vectors[vectorIndex], votes);
  return builder.CreateZExt(writer.bits(votes), call.getType());
}

// A shuffle may read an inactive lane, and must then give an arbitrary value rather than poison.
Value* shuffle(PacketWriter& writer, CallInst& call, unsigned vectorIndex) {
  IRBuilder<>& builder = writer.builder;
  const unsigned last = writer.layout.lanes - 1;
  Value* source = builder.CreateFreeze(writer.vector(call.getArgOperand(0), vectorIndex));
  Value* index = call.getArgOperand(1);
  if (writer.shapes.isFlat(index)) {
    return builder.CreateExtractElement(source,
                                        builder.CreateAnd(writer.scalar(index, vectorIndex), last));
  }

  // LLVM folds these extractions and insertions into one permute.
  Value* indices = builder.CreateAnd(writer.vector(index, vectorIndex), last);
  Value* result = PoisonValue::get(source->getType());
  for (unsigned lane = 0; lane <= last; ++lane) {
    Value* element =
        builder.CreateExtractElement(source, builder.CreateExtractElement(indices, lane));
    result = builder.CreateInsertElement(result, element, lane);
  }
  return result;
}

Value* reduce(PacketWriter& writer, const LaneCombiner& combiner, Value* vector, Value* cluster) {
  const unsigned lanes = writer.layout.lanes;
  Value* result = combiner.reduce(vector, lanes);
  for (unsigned size = 1; size < lanes; size *= 2) {
    Value* isSize = writer.builder.CreateICmpEQ(cluster, writer.builder.getInt32(size));
    result = writer.builder.CreateSelect(isSize, combiner.reduce(vector, size), result);
  }
  return result;
}

Value* writeVector(PacketWriter& writer, CallInst& call, unsigned vectorIndex) {
  const Primitive primitive = primitiveOf(call);
  if (primitive == Primitive::Ballot) return ballot(writer, call, vectorIndex);
  if (primitive == Primitive::Shuffle) return shuffle(writer, call, vectorIndex);

  const LaneCombiner combiner(writer, static_cast<LaneOperation>(constantArgument(call, 1)));
  Value* vector = combiner.activeLanes(call.getArgOperand(0), vectorIndex);
  if (primitive == Primitive::Scan) return combiner.scan(vector, constantArgument(call, 2) != 0);
  Value* cluster = writer.lane(call.getArgOperand(2), vectorIndex, writer.builder.getInt32(0));
  return reduce(writer, combiner, vector, cluster);
}

}  // namespace

void writeAcrossLanes(PacketWriter& writer, CallInst& call) {
  const bool isFlat = writer.shapes.isFlat(&call);
  Widened result;
  for (unsigned vectorIndex = 0; vectorIndex < writer.layout.interleaveFactor; ++vectorIndex) {
    Value* value = writeVector(writer, call, vectorIndex);
    const bool isVector = value->getType()->isVectorTy();
    if (isFlat) {
      result.bases.push_back(isVector ? writer.builder.CreateExtractElement(value, uint64_t{0})
                                      : value);
    } else {
      result.vectors.push_back(
          isVector ? value : writer.builder.CreateVectorSplat(writer.layout.lanes, value));
    }
  }
  writer.define(&call, std::move(result));
}

}  // namespace heddle::compiler
