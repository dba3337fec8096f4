#include "compiler/cpu/vectorize/packet_writer.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/MDBuilder.h>

#include "compiler/cpu/analysis/unguarded.h"
#include "compiler/cpu/item/work_item.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

SmallVector<Type*> componentsOf(Type* type) {
  if (auto* vector = dyn_cast<FixedVectorType>(type)) {
    return SmallVector<Type*>(vector->getNumElements(), vector->getElementType());
  }
  if (auto* array = dyn_cast<ArrayType>(type)) {
    return SmallVector<Type*>(array->getNumElements(), array->getElementType());
  }
  return SmallVector<Type*>(type->subtypes());
}

bool isCompound(const Type* type) {
  return type->isVectorTy() || type->isAggregateType();
}

Value* component(IRBuilder<>& builder, Value* compound, unsigned index) {
  return compound->getType()->isVectorTy() ? builder.CreateExtractElement(compound, index)
                                           : builder.CreateExtractValue(compound, index);
}

Value* assemble(IRBuilder<>& builder, Type* type, function_ref<Value*(unsigned, Type*)> make) {
  Value* compound = PoisonValue::get(type);
  for (auto [index, componentType] : enumerate(componentsOf(type))) {
    Value* value = make(index, componentType);
    compound = type->isVectorTy() ? builder.CreateInsertElement(compound, value, index)
                                  : builder.CreateInsertValue(compound, value, index);
  }
  return compound;
}

}  // namespace

Type* wideType(Type* type, unsigned lanes) {
  if (type->isVoidTy()) return type;
  if (!isCompound(type)) return FixedVectorType::get(type, lanes);

  const auto components =
      map_to_vector(componentsOf(type), [&](Type* each) { return wideType(each, lanes); });
  return StructType::get(type->getContext(), components);
}

PacketWriter::PacketWriter(Function& item, Function& packet, const ShapeAnalysis& shapes,
                           const Target& target, const WorkItem& facts)
    : builder(BasicBlock::Create(packet.getContext(), "entry", &packet)),
      shapes(shapes),
      target(target),
      optimizations(*facts.optimizations),
      layout(shapes.layout()),
      wideAddressing(facts.wideAddressing),
      isHot(facts.isHot),
      unguarded(findUnguardedValues(item, shapes)),
      packet_(packet) {
  for (Argument& parameter : item.args()) {
    const Values passed{packet.getArg(parameter.getArgNo())};
    define(&parameter,
           shapes.of(&parameter).isExact() ? Widened{.bases = passed} : Widened{.vectors = passed});
  }
  define(item.getArg(kSlot), {.bases = {builder.getInt32(0)}});
}

unsigned PacketWriter::baseCount(const Shape& shape) const {
  if (!shape.isAffine()) return 0;
  return shape.kind == Shape::Kind::Shared && shape.isExact() ? 1 : layout.interleaveFactor;
}

Value* PacketWriter::advance(Value* value, Constant* offset) {
  if (offset->isNullValue()) return value;
  return value->getType()->isPtrOrPtrVectorTy() ? builder.CreatePtrAdd(value, offset)
                                                : builder.CreateAdd(value, offset);
}

Value* PacketWriter::scalar(Value* original, unsigned vectorIndex) {
  if (!isa<Instruction, Argument>(original)) return original;

  const Values& bases = values_.at(original).bases;
  if (vectorIndex < bases.size()) return bases[vectorIndex];

  const std::int64_t offset = shapes.of(original).offset(vectorIndex * layout.lanes);
  if (offset == 0) return bases.front();
  Type* type = original->getType()->isPointerTy() ? builder.getInt64Ty() : original->getType();
  Value* base = advance(bases.front(), ConstantInt::getSigned(type, offset));
  // Positions are below 2^31, and saying so lets LLVM fold the offset into addresses.
  if (auto* sum = dyn_cast<BinaryOperator>(base); sum && isa<Argument>(original) && mask.isFull) {
    sum->setHasNoSignedWrap();
    sum->setHasNoUnsignedWrap();
  }
  return base;
}

Value* PacketWriter::vector(Value* original, unsigned vectorIndex) {
  if (!isa<Instruction, Argument>(original)) return splat(original);
  const Values& vectors = values_.at(original).vectors;
  if (!vectors.empty()) return vectors[vectorIndex];

  if (spreadIn_ != builder.GetInsertBlock()) spread_.clear();
  spreadIn_ = builder.GetInsertBlock();

  const Shape shape = shapes.of(original);
  if (shape.isUniform()) vectorIndex = 0;
  if (Value* known = spread_.lookup({original, vectorIndex})) return known;

  Value* value = splat(scalar(original, shape.kind == Shape::Kind::Shared ? 0 : vectorIndex));
  if (!shape.offsets.empty()) {
    Type* type = original->getType()->isPointerTy() ? builder.getInt64Ty() : original->getType();
    value = advance(value, constantVector(type, [&](unsigned lane) {
                      return shape.offset((vectorIndex * layout.lanes) + lane);
                    }));
  }
  return spread_[{original, vectorIndex}] = value;
}

Value* PacketWriter::lane(Value* original, unsigned vectorIndex, Value* index) {
  if (shapes.isFlat(original)) return scalar(original, vectorIndex);
  return extractLane(vector(original, vectorIndex), original->getType(), index);
}

Value* PacketWriter::splat(Value* value) {
  if (!isCompound(value->getType())) return builder.CreateVectorSplat(layout.lanes, value);
  return assemble(builder, wide(value->getType()),
                  [&](unsigned index, Type*) { return splat(component(builder, value, index)); });
}

Value* PacketWriter::blend(Value* condition, Value* ifTrue, Value* ifFalse) {
  if (ifTrue->getType()->isVectorTy()) return builder.CreateSelect(condition, ifTrue, ifFalse);
  return assemble(builder, ifTrue->getType(), [&](unsigned index, Type*) {
    return blend(condition, component(builder, ifTrue, index), component(builder, ifFalse, index));
  });
}

Value* PacketWriter::extractLane(Value* value, Type* type, Value* index) {
  if (!isCompound(type)) return builder.CreateExtractElement(value, index);
  return assemble(builder, type, [&](unsigned position, Type* componentType) {
    return extractLane(component(builder, value, position), componentType, index);
  });
}

Value* PacketWriter::insertLane(Value* into, Value* value, Value* index) {
  if (!isCompound(value->getType())) {
    // An insertion at a variable index would go through memory, and the reload would stall.
    Value* lanes = constantVector(builder.getInt32Ty(), [](unsigned lane) { return lane; });
    Value* isHere =
        builder.CreateICmpEQ(lanes, splat(builder.CreateTrunc(index, builder.getInt32Ty())));
    return builder.CreateSelect(isHere, splat(value), into);
  }
  return assemble(builder, into->getType(), [&](unsigned position, Type*) {
    return insertLane(component(builder, into, position), component(builder, value, position),
                      index);
  });
}

Constant* PacketWriter::constantVector(Type* element,
                                       function_ref<std::int64_t(unsigned)> value) const {
  SmallVector<Constant*> lanes;
  for (unsigned lane = 0; lane < layout.lanes; ++lane) {
    lanes.push_back(ConstantInt::getSigned(element, value(lane), /*ImplicitTrunc=*/true));
  }
  return ConstantVector::get(lanes);
}

Value* PacketWriter::bits(Value* lanes) {
  return builder.CreateBitCast(lanes, builder.getIntNTy(layout.lanes));
}

Value* PacketWriter::any(const Mask& lanes) {
  return any(builder.CreateOr(lanes.vectors));
}

Value* PacketWriter::all(Value* lanes) {
  return builder.CreateICmpEQ(bits(lanes),
                              Constant::getAllOnesValue(builder.getIntNTy(layout.lanes)));
}

Mask PacketWriter::where(Value* condition, bool wanted) {
  Mask result;
  for (unsigned vectorIndex = 0; vectorIndex < layout.interleaveFactor; ++vectorIndex) {
    Value* lanes = vector(condition, vectorIndex);
    if (!wanted) lanes = builder.CreateNot(lanes);
    // A plain `and` will not do, since the condition may be poison in inactive lanes.
    result.vectors.push_back(
        mask.isFull ? lanes : builder.CreateLogicalAnd(mask.vectors[vectorIndex], lanes));
  }
  return result;
}

Value* PacketWriter::sink(Type* pointerType) {
  return builder.CreateAddrSpaceCast(packet_.getArg(kSink), pointerType);
}

Value* PacketWriter::safePointer(Value* pointer, unsigned vectorIndex) {
  if (mask.isFull || layout.interleaveFactor == 1) return pointer;
  return builder.CreateSelect(any(mask.vectors[vectorIndex]), pointer, sink(pointer->getType()));
}

BasicBlock* PacketWriter::newBlock(const Twine& name) {
  return BasicBlock::Create(packet_.getContext(), name, &packet_);
}

Values PacketWriter::choose(Value* condition, function_ref<Values()> ifTrue,
                            function_ref<Values()> ifFalse) {
  BasicBlock* yes = newBlock("fast");
  BasicBlock* no = newBlock("slow");
  BasicBlock* join = newBlock("chosen");
  builder.CreateCondBr(condition, yes, no,
                       MDBuilder(builder.getContext()).createBranchWeights(15, 1));

  const auto write = [&](BasicBlock*& block, function_ref<Values()> body) {
    builder.SetInsertPoint(block);
    Values results = body();
    block = builder.GetInsertBlock();
    builder.CreateBr(join);
    return results;
  };
  const Values first = write(yes, ifTrue);
  const Values second = write(no, ifFalse);

  builder.SetInsertPoint(join);
  Values results;
  for (auto [a, b] : zip_equal(first, second)) {
    PHINode* phi = builder.CreatePHI(a->getType(), 2);
    phi->addIncoming(a, yes);
    phi->addIncoming(b, no);
    results.push_back(phi);
  }
  return results;
}

Value* PacketWriter::forEachLane(unsigned vectorIndex, Type* resultType,
                                 function_ref<Value*(Value*)> body) {
  Value* active = builder.CreateZExt(bits(mask.vectors[vectorIndex]), builder.getInt64Ty());
  BasicBlock* before = builder.GetInsertBlock();
  BasicBlock* test = newBlock("lanes");
  BasicBlock* step = newBlock("lane");
  BasicBlock* done = newBlock("lanes.done");
  builder.CreateBr(test);

  builder.SetInsertPoint(test);
  PHINode* remaining = builder.CreatePHI(active->getType(), 2);
  remaining->addIncoming(active, before);
  PHINode* results = resultType->isVoidTy() ? nullptr : builder.CreatePHI(wide(resultType), 2);
  if (results) results->addIncoming(Constant::getNullValue(results->getType()), before);
  builder.CreateCondBr(builder.CreateIsNotNull(remaining), step, done);

  builder.SetInsertPoint(step);
  Value* index = builder.CreateBinaryIntrinsic(Intrinsic::cttz, remaining, builder.getTrue());
  Value* result = body(index);
  if (results) results->addIncoming(insertLane(results, result, index), builder.GetInsertBlock());
  Value* rest = builder.CreateAnd(remaining, builder.CreateSub(remaining, builder.getInt64(1)));
  remaining->addIncoming(rest, builder.GetInsertBlock());
  builder.CreateBr(test);

  builder.SetInsertPoint(done);
  return results;
}

}  // namespace heddle::compiler
