#include "compiler/cpu/target/aarch64/instructions.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IntrinsicsAArch64.h>

namespace heddle::compiler::aarch64 {
namespace {

using namespace llvm;
using namespace llvm::Intrinsic;

unsigned bitsOf(const Value* vector) {
  return vector->getType()->getPrimitiveSizeInBits();
}

Type* scalable(Type* fixed) {
  return ScalableVectorType::get(fixed->getScalarType(), kNeonBits / fixed->getScalarSizeInBits());
}

// The result has the type of the first operand.
Value* callSve(IRBuilderBase& builder, ID intrinsic, ArrayRef<Value*> operands) {
  const auto widened = map_to_vector(operands, [&](Value* operand) -> Value* {
    Type* type = scalable(operand->getType());
    return builder.CreateInsertVector(type, PoisonValue::get(type), operand, uint64_t{0});
  });
  Value* result = builder.CreateIntrinsic(widened.front()->getType(), intrinsic, widened);
  return builder.CreateExtractVector(operands.front()->getType(), result, uint64_t{0});
}

Value* call(IRBuilderBase& builder, ID forNeon, ID forSve, ArrayRef<Value*> operands) {
  if (bitsOf(operands.front()) > kNeonBits) return callSve(builder, forSve, operands);
  return builder.CreateIntrinsic(operands.front()->getType(), forNeon, operands);
}

Value* asBytes(IRBuilderBase& builder, Value* vector) {
  return builder.CreateBitCast(vector,
                               FixedVectorType::get(builder.getInt8Ty(), bitsOf(vector) / 8));
}

}  // namespace

Value* permuteWords(IRBuilderBase& builder, ArrayRef<Value*> registers, Value* indices) {
  Type* type = indices->getType();
  indices = builder.CreateAnd(indices, (registers.size() * bitsOf(indices) / 32) - 1);
  if (bitsOf(indices) > kNeonBits)
    return callSve(builder, aarch64_sve_tbl, {registers.front(), indices});

  // NEON looks up bytes, so each index becomes those of its word's four.
  Value* firstBytes = builder.CreateMul(indices, ConstantInt::get(type, 0x04040404));
  auto operands = map_to_vector(registers, [&](Value* words) { return asBytes(builder, words); });
  operands.push_back(asBytes(builder, builder.CreateOr(firstBytes, 0x03020100)));
  constexpr std::array kByCount{aarch64_neon_tbl1, aarch64_neon_tbl2, aarch64_neon_tbl4};
  return builder.CreateBitCast(
      builder.CreateIntrinsic(operands.back()->getType(), kByCount.at(Log2_32(registers.size())),
                              operands),
      type);
}

// The instruction gives 8 bits. A step of Newton's method doubles them, and spoils 0 and infinity.
Value* estimateRsqrt(IRBuilderBase& builder, Value* x) {
  Value* estimate = call(builder, aarch64_neon_frsqrte, aarch64_sve_frsqrte_x, {x});
  Value* factor = call(builder, aarch64_neon_frsqrts, aarch64_sve_frsqrts_x,
                       {builder.CreateFMul(x, estimate), estimate});
  return builder.CreateSelect(builder.CreateFCmpORD(factor, factor),
                              builder.CreateFMul(estimate, factor), estimate);
}

Value* dotBytes(IRBuilderBase& builder, Value* a, Value* b, bool isSigned) {
  return call(builder, isSigned ? aarch64_neon_sdot : aarch64_neon_udot,
              isSigned ? aarch64_sve_sdot : aarch64_sve_udot,
              {Constant::getNullValue(a->getType()), asBytes(builder, a), asBytes(builder, b)});
}

}  // namespace heddle::compiler::aarch64
