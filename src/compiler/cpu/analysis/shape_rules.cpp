#include "compiler/cpu/analysis/shape_rules.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

#include <optional>

#include "compiler/support/primitives.h"

namespace heddle::compiler {
namespace {

using namespace llvm;
using Kind = Shape::Kind;

bool isNumber(const Type& type) {
  return type.isPointerTy() || (type.isIntegerTy() && type.getIntegerBitWidth() <= 64);
}

unsigned widthOf(const Type& type) {
  return type.isIntegerTy() ? std::min(type.getIntegerBitWidth(), 64U) : 64;
}

unsigned knownZeros(const Shape& shape) {
  return std::min<unsigned>(shape.knownBits, countr_zero(shape.residue));
}

std::optional<APInt> evaluate(unsigned opcode, const APInt& a, const APInt& b) {
  switch (opcode) {
    case Instruction::And: return a & b;
    case Instruction::Or: return a | b;
    case Instruction::Xor: return a ^ b;
    case Instruction::LShr: return a.lshr(b);
    case Instruction::AShr: return a.ashr(b);
    default: return std::nullopt;
  }
}

class Rules {
 public:
  // With `byVector`, every operand is weakened to have a separate base for each vector.
  Rules(const Instruction& instruction, SimdLayout layout, ShapeLookup shapeOf, bool byVector)
      : instruction_(instruction),
        layout_(layout),
        shapeOf_(shapeOf),
        byVector_(byVector),
        bits_(widthOf(*instruction.getType())),
        algebra_(layout, bits_) {}

  Shape apply() const {
    Shape opaque = ofOpaqueFunction();
    if (!isNumber(*instruction_.getType())) return opaque;

    Shape special = algebra_.normalize(ofArithmetic());
    if (special.isExact()) return special;
    return opaque.isExact() || special.kind == Kind::Varying ? opaque : special;
  }

 private:
  Shape of(const Value* value) const {
    return byVector_ ? algebra_.perVector(shapeOf_(value)) : shapeOf_(value);
  }
  Shape operand(unsigned index) const { return of(instruction_.getOperand(index)); }
  const ConstantInt* constantOperand() const {
    return dyn_cast<ConstantInt>(instruction_.getOperand(1));
  }

  // This rule knows nothing of the instruction except that equal inputs give equal outputs.
  Shape ofOpaqueFunction() const {
    Kind kind = Kind::Shared;
    for (const Value* value : instruction_.operand_values()) {
      const Shape shape = of(value);
      if (!shape.offsets.empty()) return Shape::varying();
      kind = std::max(kind, shape.isAffine() && !shape.isExact() ? Kind::Likely : shape.kind);
    }
    return algebra_.normalize({kind});
  }

  Shape ofArithmetic() const {
    if (isa<CastInst>(instruction_) && !isNumber(*instruction_.getOperand(0)->getType())) {
      return Shape::varying();
    }

    switch (instruction_.getOpcode()) {
      case Instruction::Add: return algebra_.add(operand(0), operand(1));
      case Instruction::Sub: return algebra_.add(operand(0), algebra_.scale(operand(1), -1));
      case Instruction::Mul: return ofProduct();
      case Instruction::Shl: return ofLeftShift();
      case Instruction::LShr:
      case Instruction::AShr:
      case Instruction::And:
      case Instruction::Or:
      case Instruction::Xor: return ofBitwise();
      case Instruction::URem:
      case Instruction::SRem: return likelyTheFirst();
      case Instruction::UDiv:
      case Instruction::SDiv: return likelyFlat();
      case Instruction::Trunc:
      case Instruction::Freeze:
      case Instruction::AddrSpaceCast:
      case Instruction::PtrToInt: return operand(0);
      case Instruction::IntToPtr:
      case Instruction::ZExt: return extended(instruction_.getOperand(0), false);
      case Instruction::SExt: return extended(instruction_.getOperand(0), true);
      case Instruction::GetElementPtr: return ofAddress();
      case Instruction::Select: return ofSelect();
      case Instruction::ICmp: return ofComparison();
      default: break;
    }
    if (isa<MinMaxIntrinsic>(instruction_)) return eitherOf(operand(0), operand(1));
    // This is InstCombine's canonical form of `max(x - n, 0)`.
    const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction_);
    if (intrinsic && intrinsic->getIntrinsicID() == Intrinsic::usub_sat) return likelyTheFirst();
    return Shape::varying();
  }

  Shape extended(const Value* value, bool isSigned) const {
    if (widthOf(*value->getType()) == 64) return of(value);
    return algebra_.normalize(algebraOf(*value->getType(), layout_).extend(of(value), isSigned));
  }

  Shape ofProduct() const {
    if (const ConstantInt* factor = constantOperand()) {
      return algebra_.scale(operand(0), factor->getSExtValue());
    }
    Shape product = ofOpaqueFunction();
    product.knownBits = knownZeros(operand(0)) + knownZeros(operand(1));
    return product;
  }

  Shape ofLeftShift() const {
    const ConstantInt* amount = constantOperand();
    if (amount && amount->getValue().ult(bits_)) {
      return algebra_.scale(operand(0), static_cast<int64_t>(1ULL << amount->getZExtValue()));
    }
    Shape shifted = ofOpaqueFunction();
    shifted.knownBits = knownZeros(operand(0));
    return shifted;
  }

  Shape ofBitwise() const {
    const unsigned opcode = instruction_.getOpcode();
    if (opcode == Instruction::Or && cast<PossiblyDisjointInst>(instruction_).isDisjoint()) {
      return algebra_.add(operand(0), operand(1));
    }

    const ConstantInt* constant = constantOperand();
    if (constant && opcode == Instruction::Xor && constant->isMinusOne()) {
      return algebra_.add(algebra_.scale(operand(0), -1), Shape::constant(-1));
    }
    if (constant && (!instruction_.isShift() || constant->getValue().ult(bits_))) {
      if (auto shape = withKnownLowBits(constant->getValue())) return *shape;
      if (auto shape = withWholeOffsets(constant->getValue())) return *shape;
      if (instruction_.isShift() && constant->getZExtValue() < Log2_32(layout_.lanes)) {
        return Shape::varying();
      }
    }
    if (instruction_.isShift()) return likelyFlat();
    return eitherOf(operand(0), operand(1));
  }

  // If the slots differ only in bits that are known, the operation can be evaluated for each slot
  // at compile time.
  std::optional<Shape> withKnownLowBits(const APInt& constant) const {
    Shape shape = operand(0);
    const unsigned opcode = instruction_.getOpcode();
    const bool keepsOnlyKnown = opcode == Instruction::And && shape.isAffine() &&
                                constant.getActiveBits() <= shape.knownBits;
    if (!keepsOnlyKnown && !algebra_.staysBelow(shape, shape.knownBits)) return std::nullopt;

    const auto at = [&](std::int64_t offset) {
      const APInt value(bits_, shape.residue + offset, false, true);
      return evaluate(opcode, value, constant)->getZExtValue();
    };
    const std::uint64_t base = at(0);
    for (std::int64_t& offset : shape.offsets) {
      offset = static_cast<std::int64_t>(at(offset) - base);
    }

    shape.residue = base;
    if (keepsOnlyKnown) {
      shape.knownBits = shape.precision = Shape::kExact;
    } else if (instruction_.isShift() && shape.knownBits < 64) {
      shape.knownBits -= std::min<unsigned>(shape.knownBits, constant.getZExtValue());
    } else if (opcode == Instruction::And) {
      shape.knownBits = std::max(shape.knownBits, constant.countr_zero());
    }
    return shape;
  }

  // Handles a low-bit mask, and a right shift that drops no set bit of any offset. These are
  // InstCombine's canonical forms for extending a truncated value.
  std::optional<Shape> withWholeOffsets(const APInt& constant) const {
    Shape shape = operand(0);
    if (!shape.isAffine()) return std::nullopt;

    if (instruction_.getOpcode() == Instruction::And && constant.isMask()) {
      shape.precision = std::min(shape.precision, constant.countr_one());
      return shape;
    }
    if (!instruction_.isShift()) return std::nullopt;

    const unsigned amount = constant.getZExtValue();
    for (std::int64_t& offset : shape.offsets) {
      if (static_cast<unsigned>(countr_zero<std::uint64_t>(offset)) < amount) return std::nullopt;
      offset >>= amount;
    }
    const unsigned precision = std::min(shape.precision, bits_);
    shape.precision = precision - std::min(precision, amount);
    shape.knownBits = 0;
    return shape;
  }

  // In most vectors, `x % width` has the same offsets as x.
  Shape likelyTheFirst() const {
    return operand(1).hasFlatOffsets(layout_) && operand(1).kind != Kind::Varying
               ? algebra_.likely(operand(0))
               : Shape::varying();
  }

  // In most vectors, `x / width` is the same in all lanes.
  Shape likelyFlat() const {
    const ConstantInt* divisor = constantOperand();
    const bool small = divisor && !instruction_.isShift() && divisor->getValue().ule(layout_.lanes);
    return small || likelyTheFirst().kind == Kind::Varying ? Shape::varying() : Shape{Kind::Likely};
  }

  Shape eitherOf(Shape a, Shape b) const {
    const Shape either =
        algebra_.join(algebra_.likely(std::move(a)), algebra_.likely(std::move(b)));
    return either.offsets.empty() ? Shape::varying() : either;
  }

  Shape ofSelect() const {
    const Shape condition = operand(0);
    if (!condition.isExact() || !condition.offsets.empty()) return eitherOf(operand(1), operand(2));

    Shape either = algebra_.join(operand(1), operand(2));
    return condition.isUniform() ? either : algebra_.perVector(std::move(either));
  }

  Shape ofAddress() const {
    SmallMapVector<Value*, APInt, 4> indices;
    APInt constant(64, 0);
    if (!cast<GEPOperator>(instruction_)
             .collectOffset(instruction_.getDataLayout(), 64, indices, constant)) {
      return Shape::varying();
    }

    Shape sum = algebra_.add(operand(0), Shape::constant(constant.getSExtValue()));
    for (const auto& [index, size] : indices) {
      sum =
          algebra_.add(std::move(sum), algebra_.scale(extended(index, true), size.getSExtValue()));
    }
    return sum;
  }

  Shape ofComparison() const {
    const Type& type = *instruction_.getOperand(0)->getType();
    Shape a = operand(0);
    Shape b = operand(1);
    if (!isNumber(type) || !a.isExact() || !b.isExact()) return Shape::varying();

    const ShapeAlgebra algebra = algebraOf(type, layout_);
    const Shape agreed{std::max(a.kind, b.kind)};
    if (a.kind != b.kind) {
      a = algebra.perVector(std::move(a));
      b = algebra.perVector(std::move(b));
    }

    CmpInst::Predicate predicate = cast<ICmpInst>(instruction_).getPredicate();
    if (ICmpInst::isEquality(predicate)) return a.offsets == b.offsets ? agreed : Shape::varying();
    if (a.offsets.empty()) {
      std::swap(a, b);
      predicate = CmpInst::getSwappedPredicate(predicate);
    }
    if (!b.offsets.empty()) return Shape::varying();

    // An aligned block of values lies wholly on one side of an aligned limit.
    if (ICmpInst::isGT(predicate) || ICmpInst::isLE(predicate)) ++b.residue;
    const unsigned bit = std::min({knownZeros(b), a.knownBits, widthOf(type) - 1});
    return algebra.staysBelow(a, bit) ? agreed : Shape::varying();
  }

  const Instruction& instruction_;
  SimdLayout layout_;
  ShapeLookup shapeOf_;
  bool byVector_;
  unsigned bits_;
  ShapeAlgebra algebra_;
};

std::optional<Shape> ofPrimitive(const Instruction& call, SimdLayout layout, ShapeLookup shapeOf) {
  Shape onePerVector = ShapeAlgebra(layout, 64).normalize({Kind::PerVector});
  switch (primitiveOf(call)) {
    case Primitive::Agree: return Shape::uniform();
    case Primitive::First:
    case Primitive::Ballot: return onePerVector;
    case Primitive::Scan: return Shape::varying();
    case Primitive::Shuffle:
      return shapeOf(call.getOperand(1)).isFlat(layout) ? onePerVector : Shape::varying();
    case Primitive::Reduce: {
      const auto* cluster = dyn_cast<ConstantInt>(call.getOperand(2));
      return cluster && cluster->isZero() ? onePerVector : Shape::varying();
    }
    default: return std::nullopt;
  }
}

}  // namespace

ShapeAlgebra algebraOf(const Type& type, SimdLayout layout) {
  return {layout, widthOf(type)};
}

Shape shapeFromOperands(const Instruction& instruction, SimdLayout layout, ShapeLookup shapeOf) {
  if (auto shape = ofPrimitive(instruction, layout, shapeOf)) return *shape;
  if (instruction.mayWriteToMemory() || isa<AllocaInst>(instruction)) return Shape::varying();

  Shape shape = Rules(instruction, layout, shapeOf, false).apply();
  if (shape.isExact() || layout.interleaveFactor == 1) return shape;

  Shape byVector = Rules(instruction, layout, shapeOf, true).apply();
  const bool isBetter = byVector.isExact() ? !shape.isAffine() || byVector.offsets.empty()
                                           : byVector.kind < shape.kind;
  return isBetter ? byVector : shape;
}

}  // namespace heddle::compiler
