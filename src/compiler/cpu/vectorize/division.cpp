#include "compiler/cpu/vectorize/division.h"

#include "compiler/cpu/vectorize/packet_writer.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

class Division {
 public:
  Division(PacketWriter& writer, Instruction& original, unsigned vectorIndex)
      : writer_(writer),
        builder_(writer.builder),
        opcode_(cast<BinaryOperator>(original).getOpcode()),
        original_(original),
        vectorIndex_(vectorIndex),
        dividend_(writer.vector(original.getOperand(0), vectorIndex)),
        divisor_(writer.vector(original.getOperand(1), vectorIndex)) {}

  Value* write() {
    const unsigned bits = original_.getType()->getIntegerBitWidth();
    if (bits <= 32) {
      // LLVM multiplies instead where the divisor is a constant.
      if (isa<Constant>(original_.getOperand(1)))
        return builder_.CreateBinOp(opcode_, dividend_, divisor_);
      return throughDoubles(original_.getType(), isSigned());
    }

    // Most 64-bit divisions are of indices, which fit in 31 bits.
    Value* large =
        builder_.CreateIsNotNull(builder_.CreateLShr(builder_.CreateOr(dividend_, divisor_), 31));
    Value* anyLarge = writer_.any(builder_.CreateLogicalAnd(writer_.mask.vectors[vectorIndex_],
                                                            builder_.CreateFreeze(large)));
    return writer_
        .choose(
            builder_.CreateNot(anyLarge),
            [&] { return Values{throughDoubles(builder_.getInt32Ty(), true)}; },
            [&] {
              return Values{bits <= 64 && writer_.target.capabilities().convertsLongs
                                ? inTwoSteps()
                                : laneByLane()};
            })
        .front();
  }

 private:
  bool isSigned() const { return opcode_ == Instruction::SDiv || opcode_ == Instruction::SRem; }
  bool isRemainder() const { return opcode_ == Instruction::URem || opcode_ == Instruction::SRem; }

  Value* laneByLane() {
    return writer_.forEachLane(vectorIndex_, original_.getType(), [&](Value* lane) {
      return builder_.CreateBinOp(opcode_, builder_.CreateExtractElement(dividend_, lane),
                                  builder_.CreateExtractElement(divisor_, lane));
    });
  }

  // Multiplies by a reciprocal that is slightly too low. The quotient then falls short by less than
  // 2^15 after the first step, and by at most 1 after the second. For divisors of 2^16 and more,
  // the first step already gets that close.
  Value* inTwoSteps() {
    const auto magnitude = [&](Value* value) {
      if (!isSigned()) return value;
      return builder_.CreateBinaryIntrinsic(Intrinsic::abs, value, builder_.getFalse());
    };
    Type* integers = dividend_->getType();
    Type* doubles = writer_.wide(builder_.getDoubleTy());
    Value* divisor = magnitude(divisor_);
    Value* reciprocal = builder_.CreateFDiv(ConstantFP::get(doubles, 1 - 0x1p-50),
                                            builder_.CreateUIToFP(divisor, doubles));

    const auto step = [&](Value* quotient, Value* rest) {
      Value* ratio = builder_.CreateFMul(builder_.CreateUIToFP(rest, doubles), reciprocal);
      Value* piece = builder_.CreateFPToUI(ratio, integers);
      return Values{builder_.CreateAdd(quotient, piece),
                    builder_.CreateSub(rest, builder_.CreateMul(piece, divisor))};
    };
    Values first = step(Constant::getNullValue(integers), magnitude(dividend_));
    Value* isSmall = builder_.CreateIsNull(builder_.CreateLShr(divisor, 16));
    Value* anySmall =
        writer_.any(builder_.CreateLogicalAnd(writer_.mask.vectors[vectorIndex_], isSmall));
    const Values last = writer_.choose(
        builder_.CreateNot(anySmall), [&] { return first; },
        [&] { return step(first[0], first[1]); });
    Value* quotient = last[0];
    Value* rest = last[1];

    Value* isShort = builder_.CreateICmpUGE(rest, divisor);
    Value* result = isRemainder()
                        ? builder_.CreateSelect(isShort, builder_.CreateSub(rest, divisor), rest)
                        : builder_.CreateAdd(quotient, builder_.CreateZExt(isShort, integers));
    if (!isSigned()) return result;

    Value* sign = isRemainder() ? dividend_ : builder_.CreateXor(dividend_, divisor_);
    return builder_.CreateSelect(builder_.CreateIsNeg(sign), builder_.CreateNeg(result), result);
  }

  Value* throughDoubles(Type* integer, bool asSigned) {
    Type* integers = writer_.wide(integer);
    Value* a = builder_.CreateTrunc(dividend_, integers);
    Value* b = builder_.CreateTrunc(divisor_, integers);
    const auto toDouble = [&](Value* value) {
      Type* type = value->getType()->getWithNewType(builder_.getDoubleTy());
      return builder_.CreateCast(asSigned ? Instruction::SIToFP : Instruction::UIToFP, value, type);
    };

    Value* x = toDouble(a);
    Value* ratio = nullptr;
    if (writer_.shapes.isFlat(original_.getOperand(1))) {
      // Adding half a unit keeps the reciprocal's rounding error from moving the ratio across an
      // integer.
      Value* half = builder_.CreateCopySign(ConstantFP::get(x->getType(), 0.5), x);
      Value* y = toDouble(
          builder_.CreateTrunc(writer_.scalar(original_.getOperand(1), vectorIndex_), integer));
      Value* reciprocal = builder_.CreateFDiv(ConstantFP::get(y->getType(), 1.0), y);
      ratio = builder_.CreateFMul(builder_.CreateFAdd(x, half),
                                  builder_.CreateVectorSplat(writer_.layout.lanes, reciprocal));
    } else {
      ratio = builder_.CreateFDiv(x, toDouble(b));
    }

    Value* result =
        builder_.CreateCast(asSigned ? Instruction::FPToSI : Instruction::FPToUI, ratio, integers);
    if (isRemainder()) result = builder_.CreateSub(a, builder_.CreateMul(result, b));
    return builder_.CreateZExt(result, dividend_->getType());
  }

  PacketWriter& writer_;
  IRBuilder<>& builder_;
  Instruction::BinaryOps opcode_;
  Instruction& original_;
  unsigned vectorIndex_;
  Value* dividend_;
  Value* divisor_;
};

}  // namespace

Value* divide(PacketWriter& writer, Instruction& division, unsigned vectorIndex) {
  return Division(writer, division, vectorIndex).write();
}

}  // namespace heddle::compiler
