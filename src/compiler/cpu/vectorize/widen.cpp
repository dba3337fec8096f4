#include "compiler/cpu/vectorize/widen.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "compiler/cpu/analysis/address_motion.h"
#include "compiler/cpu/vectorize/across_lanes.h"
#include "compiler/cpu/vectorize/atomics.h"
#include "compiler/cpu/vectorize/division.h"
#include "compiler/cpu/vectorize/packet_writer.h"
#include "compiler/support/primitives.h"
#include "compiler/support/remarks.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

Instruction* copy(PacketWriter& writer, const Instruction& original,
                  function_ref<Value*(Value*)> operandFor) {
  Instruction* result = original.clone();
  result->dropUnknownNonDebugMetadata({LLVMContext::MD_invariant_load});
  for (Use& operand : result->operands()) {
    operand.set(operandFor(operand.get()));
  }
  return writer.builder.Insert(result, original.getName());
}

// Emits the scalar base of an affine value: the instruction as the vector's first lane would run
// it, even if that lane is inactive.
Value* writeBase(PacketWriter& writer, Instruction& original, const Shape& shape,
                 unsigned vectorIndex) {
  // All vectors share a known base, though an idle one may have poison for operands.
  if (shape.knownBits == Shape::kExact && original.getType()->isIntegerTy() &&
      original.getType()->getIntegerBitWidth() <= 64)
    return writer.builder.getInt(
        APInt(64, shape.residue).trunc(original.getType()->getIntegerBitWidth()));

  const auto baseOf = [&](Value* operand) { return writer.scalar(operand, vectorIndex); };
  if (primitiveOf(original) == Primitive::First) {
    Value* value = original.getOperand(0);
    if (writer.shapes.of(value).isAffine()) return baseOf(value);
    return writer.builder.CreateFreeze(writer.lane(value, vectorIndex, writer.builder.getInt32(0)));
  }

  const auto* maybeDisjoint = dyn_cast<PossiblyDisjointInst>(&original);
  const bool isActive = writer.mask.isFull || (writer.mask.hasFirstSlot && vectorIndex == 0);
  const bool isUniform = all_of(original.operand_values(), [&](const Value* operand) {
    return writer.shapes.of(operand).isUniform();
  });
  if (isUniform || (isActive && !writer.unguarded.contains(&original)))
    return copy(writer, original, baseOf);
  if (maybeDisjoint && maybeDisjoint->isDisjoint()) {
    return writer.builder.CreateAdd(baseOf(original.getOperand(0)), baseOf(original.getOperand(1)));
  }

  Instruction* base = copy(writer, original, baseOf);
  base->dropPoisonGeneratingAnnotations();
  base->dropUBImplyingAttrsAndMetadata();
  if (isActive || shape.kind == Shape::Kind::Shared) return base;

  // The whole vector may be inactive, and then its address or divisor is arbitrary.
  IRBuilderBase::InsertPointGuard guard(writer.builder);
  writer.builder.SetInsertPoint(base);
  if (isa<LoadInst>(base))
    base->setOperand(0, writer.safePointer(base->getOperand(0), vectorIndex));
  if (base->isIntDivRem()) {
    base->setOperand(
        1, writer.builder.CreateSelect(writer.any(writer.mask.vectors[vectorIndex]),
                                       base->getOperand(1), ConstantInt::get(base->getType(), 1)));
  }
  return base;
}

bool isSimple(const Type* type) {
  return !type->isVectorTy() && !type->isAggregateType();
}

bool hasSimpleTypes(const Instruction& instruction) {
  return isSimple(instruction.getType()) &&
         all_of(instruction.operand_values(),
                [](const Value* operand) { return isSimple(operand->getType()); });
}

// Emits the vector form of an instruction for one vector of the packet, or returns null if it has
// none.
class VectorWidener {
 public:
  VectorWidener(PacketWriter& writer, Instruction& original, unsigned vectorIndex)
      : writer_(writer), builder_(writer.builder), original_(original), vectorIndex_(vectorIndex) {}

  Value* widen() {
    if (auto* call = dyn_cast<CallInst>(&original_)) return widenCall(*call);
    if (!hasSimpleTypes(original_)) return widenCompound();
    if (original_.isIntDivRem()) {
      return writer_.optimizations.fires("vector-division")
                 ? divide(writer_, original_, vectorIndex_)
                 : nullptr;
    }
    if (auto* address = dyn_cast<GetElementPtrInst>(&original_)) return widenAddress(*address);
    if (!isa<BinaryOperator, UnaryOperator, CmpInst, CastInst, SelectInst, FreezeInst>(original_)) {
      return nullptr;
    }

    Instruction* result = copy(writer_, original_, [&](Value* operand) { return vector(operand); });
    result->mutateType(writer_.wide(original_.getType()));
    return result;
  }

 private:
  Value* vector(Value* value) { return writer_.vector(value, vectorIndex_); }
  Value* operand(unsigned index) { return vector(original_.getOperand(index)); }

  Value* widenAddress(GetElementPtrInst& address) {
    Values operands;
    for (Value* value : address.operand_values()) {
      operands.push_back(writer_.shapes.isFlat(value) ? writer_.scalar(value, vectorIndex_)
                                                      : vector(value));
    }
    if (none_of(operands, [](const Value* value) { return value->getType()->isVectorTy(); })) {
      operands.front() = operand(0);
    }
    return builder_.CreateGEP(address.getSourceElementType(), operands.front(),
                              ArrayRef(operands).drop_front());
  }

  Value* widenCall(CallInst& call) {
    Function* callee = call.getCalledFunction();
    const Intrinsic::ID intrinsic = call.getIntrinsicID();
    if (callee == nullptr) return nullptr;
    if (!isMathPrimitive(*callee) && !isTriviallyScalarizable(intrinsic, nullptr)) return nullptr;

    Values arguments;
    SmallVector<Type*> types;
    for (auto [index, argument] : enumerate(call.args())) {
      const bool staysScalar = isVectorIntrinsicWithScalarOpAtArg(intrinsic, index, nullptr);
      if (!isSimple(argument->getType())) return nullptr;
      if (staysScalar && !isa<Constant>(argument)) return nullptr;
      arguments.push_back(staysScalar ? argument.get() : vector(argument));
      types.push_back(arguments.back()->getType());
    }

    auto* type = FunctionType::get(writer_.wide(call.getType()), types, false);
    FunctionCallee wide;
    if (isMathPrimitive(*callee)) {
      wide = call.getModule()->getOrInsertFunction(
          (callee->getName() + "." + Twine(writer_.layout.lanes)).str(), type,
          AttributeList().addFnAttributes(
              call.getContext(),
              AttrBuilder(call.getContext(), callee->getAttributes().getFnAttrs())));
    } else {
      SmallVector<Type*> overloads;
      if (!Intrinsic::getIntrinsicSignature(intrinsic, type, overloads)) return nullptr;
      wide = Intrinsic::getOrInsertDeclaration(call.getModule(), intrinsic, overloads);
    }
    CallInst* result = builder_.CreateCall(wide, arguments);
    result->copyIRFlags(&call);
    return result;
  }

  // Handles the operations on vectors and structs that survived their splitting into scalars.
  Value* widenCompound() {
    if (auto* extract = dyn_cast<ExtractValueInst>(&original_)) {
      return builder_.CreateExtractValue(operand(0), extract->getIndices());
    }
    if (auto* insert = dyn_cast<InsertValueInst>(&original_)) {
      return builder_.CreateInsertValue(operand(0), operand(1), insert->getIndices());
    }
    if (isa<FreezeInst>(original_)) return builder_.CreateFreeze(operand(0));
    if (isa<SelectInst>(original_) && isSimple(original_.getOperand(0)->getType())) {
      return writer_.blend(operand(0), operand(1), operand(2));
    }
    if (isa<BitCastInst>(original_)) return widenBitCast();
    if (!isa<ExtractElementInst, InsertElementInst>(original_)) return nullptr;

    const auto* index = dyn_cast<ConstantInt>(original_.getOperand(original_.getNumOperands() - 1));
    const auto* type = cast<FixedVectorType>(original_.getOperand(0)->getType());
    if (index == nullptr || index->getValue().uge(type->getNumElements())) return nullptr;
    return isa<ExtractElementInst>(original_)
               ? builder_.CreateExtractValue(operand(0), index->getZExtValue())
               : builder_.CreateInsertValue(operand(0), operand(1), index->getZExtValue());
  }

  Value* widenBitCast() {
    Type* from = original_.getOperand(0)->getType();
    Type* to = original_.getType();
    const unsigned bits = to->getPrimitiveSizeInBits();
    if (bits == 0 || bits > 64) return nullptr;

    const auto integers = [&](unsigned width) { return writer_.wide(builder_.getIntNTy(width)); };
    Value* whole = Constant::getNullValue(integers(bits));
    for (unsigned step = from->getScalarSizeInBits(), low = 0; low < bits; low += step) {
      Value* piece =
          isSimple(from) ? operand(0) : builder_.CreateExtractValue(operand(0), low / step);
      // The freeze keeps one poison component from poisoning the others.
      piece = builder_.CreateFreeze(builder_.CreateBitCast(piece, integers(step)));
      whole = builder_.CreateOr(
          whole, builder_.CreateShl(builder_.CreateZExt(piece, integers(bits)), low));
    }

    Value* result = PoisonValue::get(writer_.wide(to));
    for (unsigned step = to->getScalarSizeInBits(), low = 0; low < bits; low += step) {
      Value* piece = builder_.CreateTrunc(builder_.CreateLShr(whole, low), integers(step));
      piece = builder_.CreateBitCast(piece, writer_.wide(to->getScalarType()));
      result = isSimple(to) ? piece : builder_.CreateInsertValue(result, piece, low / step);
    }
    return result;
  }

  PacketWriter& writer_;
  IRBuilder<>& builder_;
  Instruction& original_;
  unsigned vectorIndex_;
};

Value* runVectorPerLane(PacketWriter& writer, Instruction& instruction, unsigned vectorIndex) {
  remark(instruction.getContext(), instruction.getDebugLoc(), Finding::PerLane);
  return writer.forEachLane(vectorIndex, instruction.getType(), [&](Value* lane) {
    return copy(writer, instruction,
                [&](Value* operand) { return writer.lane(operand, vectorIndex, lane); });
  });
}

// Emits one prefetch for each cache line that the lanes touch. A prefetch whose address is not
// affine is dropped.
void writePrefetch(PacketWriter& writer, CallInst& prefetch) {
  Value* pointer = prefetch.getArgOperand(0);
  const Shape shape = writer.shapes.of(pointer);
  if (!shape.isAffine()) return;

  for (const auto& [vectorIndex, offsets] : enumerate(cacheLinesOf(shape, writer.layout))) {
    for (const std::int64_t offset : offsets) {
      Instruction* copy = prefetch.clone();
      copy->setOperand(0, writer.builder.CreatePtrAdd(writer.scalar(pointer, vectorIndex),
                                                      writer.builder.getInt64(offset)));
      writer.builder.Insert(copy);
    }
  }
}

// An assumption about one work-item need not hold for inactive lanes, so such hints are dropped.
bool isHint(const Instruction& instruction) {
  const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  return intrinsic && intrinsic->getType()->isVoidTy() && intrinsic->isAssumeLikeIntrinsic();
}

}  // namespace

void runPerLane(PacketWriter& writer, Instruction& instruction) {
  Widened result;
  for (unsigned vectorIndex = 0; vectorIndex < writer.layout.interleaveFactor; ++vectorIndex) {
    result.vectors.push_back(runVectorPerLane(writer, instruction, vectorIndex));
  }
  writer.define(&instruction, std::move(result));
}

void widen(PacketWriter& writer, Instruction& instruction) {
  const Primitive primitive = primitiveOf(instruction);
  if (isHint(instruction)) return;
  if (auto* call = dyn_cast<CallInst>(&instruction);
      call && call->getIntrinsicID() == Intrinsic::prefetch)
    return writePrefetch(writer, *call);
  if (isAcrossLanes(primitive)) return writeAcrossLanes(writer, cast<CallInst>(instruction));
  if (suspends(primitive) || isa<FenceInst>(instruction)) {
    copy(writer, instruction, [&](Value* operand) { return writer.scalar(operand, 0); });
    return;
  }
  if (auto* update = dyn_cast<AtomicRMWInst>(&instruction)) return writeAtomic(writer, *update);
  if (auto* load = dyn_cast<LoadInst>(&instruction); load && load->isAtomic())
    return writeAtomic(writer, *load);
  if (instruction.getType()->isVoidTy()) return runPerLane(writer, instruction);

  const Shape shape = writer.shapes.of(&instruction);
  Widened result;
  for (unsigned vectorIndex = 0; vectorIndex < writer.baseCount(shape); ++vectorIndex) {
    result.bases.push_back(writeBase(writer, instruction, shape, vectorIndex));
  }
  for (unsigned vectorIndex = 0; vectorIndex < writer.vectorCount(shape); ++vectorIndex) {
    Value* vector = VectorWidener(writer, instruction, vectorIndex).widen();
    result.vectors.push_back(vector ? vector : runVectorPerLane(writer, instruction, vectorIndex));
  }
  writer.define(&instruction, std::move(result));
}

}  // namespace heddle::compiler
