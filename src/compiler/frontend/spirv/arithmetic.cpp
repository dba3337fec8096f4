// Arithmetic on integers, floating-point numbers, bits and booleans.
#include "compiler/frontend/spirv/families.h"

namespace heddle::compiler::spirv {
namespace {

using llvm::Type;
using llvm::Value;
using Binary = llvm::Instruction::BinaryOps;

// Wrapping is then undefined, which lets LLVM reason about indices.
Value* withWrapFlags(const Operation& operation, Value* result) {
  auto* made = llvm::dyn_cast<llvm::BinaryOperator>(result);
  if (made != nullptr && llvm::isa<llvm::OverflowingBinaryOperator>(made)) {
    made->setHasNoSignedWrap(operation.decoration(spv::DecorationNoSignedWrap) != nullptr);
    made->setHasNoUnsignedWrap(operation.decoration(spv::DecorationNoUnsignedWrap) != nullptr);
  }
  return result;
}

Value* unaryOperand(const Operation& operation, Kind kind) {
  return operation.value(0, operation.resultType(kind));
}

Value* binary(const Operation& operation, Binary opcode, Kind kind = Kind::Integers) {
  Value* a = unaryOperand(operation, kind);
  return withWrapFlags(operation,
                       operation.builder.CreateBinOp(opcode, a, operation.value(1, a->getType())));
}

// The count may have any width.
Value* shift(const Operation& operation, Binary opcode) {
  Value* count = operation.value(1, Kind::Integers);
  Type* type = operation.resultType(Kind::Integers, count);
  count = operation.builder.CreateZExtOrTrunc(count, type);
  return withWrapFlags(operation,
                       operation.builder.CreateBinOp(opcode, operation.value(0, type), count));
}

// A modulus has the sign of the divisor, and a remainder that of the dividend.
Value* signedModulus(const Operation& operation) {
  llvm::IRBuilder<>& builder = operation.builder;
  Value* remainder = binary(operation, Binary::SRem);
  Value* divisor = operation.value(1);
  Value* signsDiffer = builder.CreateIsNeg(builder.CreateXor(remainder, divisor));
  Value* isOff = builder.CreateAnd(signsDiffer, builder.CreateIsNotNull(remainder));
  return builder.CreateSelect(isOff, builder.CreateAdd(remainder, divisor), remainder);
}

Value* floatRemainder(const Operation& operation) {
  Value* a = unaryOperand(operation, Kind::Floats);
  Value* b = operation.value(1, a->getType());
  if (llvm::isa<llvm::Constant>(a) && llvm::isa<llvm::Constant>(b))
    return operation.builder.CreateFRem(a, b);
  return operation.call("fmod", a->getType(), {a, b});
}

Value* floatModulus(const Operation& operation) {
  llvm::IRBuilder<>& builder = operation.builder;
  Value* remainder = floatRemainder(operation);
  Value* divisor = operation.value(1);
  Value* likeDivisor = builder.CreateCopySign(remainder, divisor);
  return builder.CreateSelect(builder.CreateFCmpONE(likeDivisor, remainder),
                              builder.CreateFAdd(remainder, divisor), likeDivisor);
}

Value* vectorTimesScalar(const Operation& operation) {
  Value* vector = unaryOperand(operation, Kind::Floats);
  Type* type = operation.resultType(Kind::Vector);
  Value* scalar = operation.value(1, type->getScalarType());
  return operation.builder.CreateFMul(
      vector, operation.builder.CreateVectorSplat(componentsOf(type), scalar));
}

Value* floatDot(const Operation& operation) {
  llvm::IRBuilder<>& builder = operation.builder;
  Value* a = operation.value(0, Kind::Floats);
  Value* b = operation.value(1, a->getType());
  const unsigned components = componentsOf(a->getType());
  if (components <= 4) return operation.call("dot", a->getType()->getScalarType(), {a, b});

  Value* products = builder.CreateFMul(a, b);
  Value* sum = builder.CreateExtractElement(products, std::uint64_t{0});
  for (unsigned index = 1; index < components; ++index) {
    sum = builder.CreateFAdd(sum, builder.CreateExtractElement(products, index));
  }
  return sum;
}

Value* integerDot(const Operation& operation, bool isFirstSigned, bool isSecondSigned) {
  llvm::IRBuilder<>& builder = operation.builder;
  Type* type = operation.resultType(Kind::Integer);
  Value* a = operation.value(0, Kind::Integers);
  Value* b = operation.value(1, a->getType());
  const bool isPacked = !a->getType()->isVectorTy();
  operation.require(!isPacked || a->getType()->isIntegerTy(32), "packed operands have 32 bits");

  const auto component = [&](Value* operand, unsigned index, bool isSigned) {
    Value* narrow = isPacked
                        ? builder.CreateTrunc(builder.CreateLShr(operand, std::uint64_t{8} * index),
                                              builder.getInt8Ty())
                        : builder.CreateExtractElement(operand, index);
    return builder.CreateIntCast(narrow, type, isSigned);
  };
  Value* sum = llvm::Constant::getNullValue(type);
  for (unsigned index = 0; index < (isPacked ? 4 : componentsOf(a->getType())); ++index) {
    Value* first = component(a, index, isFirstSigned);
    sum = builder.CreateAdd(sum, builder.CreateMul(first, component(b, index, isSecondSigned)));
  }
  if (operation.opcode < spv::OpSDotAccSat) return sum;
  return builder.CreateBinaryIntrinsic(
      isFirstSigned ? llvm::Intrinsic::sadd_sat : llvm::Intrinsic::uadd_sat, sum,
      operation.value(2, type));
}

Value* highProduct(const Operation& operation, Value* a, Value* b, bool isSigned) {
  llvm::IRBuilder<>& builder = operation.builder;
  Type* type = a->getType();
  if (!hasOddWidth(*type)) return operation.call("mul_hi", type, {{a, isSigned}, {b, isSigned}});
  a = builder.CreateIntCast(a, type->getExtendedType(), isSigned);
  b = builder.CreateIntCast(b, a->getType(), isSigned);
  return builder.CreateTrunc(
      builder.CreateLShr(builder.CreateMul(a, b), type->getScalarSizeInBits()), type);
}

// The result is a pair: the low bits, and the carry, the borrow or the high bits.
Value* extended(const Operation& operation) {
  llvm::IRBuilder<>& builder = operation.builder;
  Value* a = operation.value(0, Kind::Integers);
  Type* type = a->getType();
  Value* b = operation.value(1, type);

  Value* low = nullptr;
  Value* high = nullptr;
  if (operation.opcode == spv::OpIAddCarry) {
    low = builder.CreateAdd(a, b);
    high = builder.CreateZExt(builder.CreateICmpULT(low, a), type);
  } else if (operation.opcode == spv::OpISubBorrow) {
    low = builder.CreateSub(a, b);
    high = builder.CreateZExt(builder.CreateICmpULT(a, b), type);
  } else {
    const bool isSigned = operation.opcode == spv::OpSMulExtended;
    low = builder.CreateMul(a, b);
    high = highProduct(operation, a, b, isSigned);
  }
  const auto* wanted = llvm::dyn_cast<llvm::StructType>(operation.resultType());
  Value* pair = llvm::PoisonValue::get(llvm::StructType::get(
      type->getContext(), {type, type}, wanted != nullptr && wanted->isPacked()));
  return builder.CreateInsertValue(builder.CreateInsertValue(pair, low, 0), high, 1);
}

Value* bitField(const Operation& operation, const char* function, unsigned values) {
  Type* type = operation.resultType(Kind::Integers);
  llvm::SmallVector<Argument> arguments;
  for (unsigned index = 0; index < values + 2; ++index) {
    arguments.push_back(index < values ? operation.value(index, type)
                                       : operation.integer(index, 32));
  }
  return operation.call(function, type, arguments);
}

Value* bitCount(const Operation& operation) {
  Value* bits = operation.value(0, Kind::Integers);
  return operation.builder.CreateZExtOrTrunc(
      operation.builder.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, bits),
      operation.resultType(Kind::Integers, bits));
}

Value* combineBooleans(const Operation& operation, Binary opcode) {
  // LLVM's back end passes on the integers of OpenCL C's `any` and `all`, whose signs count.
  Value* truths = operation.builder.CreateIsNeg(operation.value(0, Kind::Integers));
  return truths->getType()->isVectorTy() ? reduce(operation.builder, opcode, truths) : truths;
}

Value* fusedMultiplyAdd(const Operation& operation) {
  Value* a = unaryOperand(operation, Kind::Floats);
  Type* type = a->getType();
  return operation.call("fma", type, {a, operation.value(1, type), operation.value(2, type)});
}

}  // namespace

Value* reduce(llvm::IRBuilder<>& builder, Binary opcode, Value* components) {
  if (!components->getType()->isVectorTy()) return components;
  Value* result = builder.CreateExtractElement(components, std::uint64_t{0});
  for (unsigned index = 1; index < componentsOf(components->getType()); ++index) {
    result = builder.CreateBinOp(opcode, result, builder.CreateExtractElement(components, index));
  }
  return result;
}

Value* translateArithmetic(const Operation& operation) {
  llvm::IRBuilder<>& builder = operation.builder;
  switch (operation.opcode) {
    case spv::OpSNegate:
      return withWrapFlags(operation, builder.CreateNeg(unaryOperand(operation, Kind::Integers)));
    case spv::OpIAdd: return binary(operation, Binary::Add);
    case spv::OpISub: return binary(operation, Binary::Sub);
    case spv::OpIMul: return binary(operation, Binary::Mul);
    case spv::OpUDiv: return binary(operation, Binary::UDiv);
    case spv::OpSDiv: return binary(operation, Binary::SDiv);
    case spv::OpUMod: return binary(operation, Binary::URem);
    case spv::OpSRem: return binary(operation, Binary::SRem);
    case spv::OpSMod: return signedModulus(operation);
    case spv::OpIAddCarry:
    case spv::OpISubBorrow:
    case spv::OpUMulExtended:
    case spv::OpSMulExtended: return extended(operation);
    case spv::OpSDot:
    case spv::OpSDotAccSat: return integerDot(operation, true, true);
    case spv::OpUDot:
    case spv::OpUDotAccSat: return integerDot(operation, false, false);
    case spv::OpSUDot:
    case spv::OpSUDotAccSat: return integerDot(operation, true, false);

    case spv::OpFNegate: return builder.CreateFNeg(unaryOperand(operation, Kind::Floats));
    case spv::OpFAdd: return binary(operation, Binary::FAdd, Kind::Floats);
    case spv::OpFSub: return binary(operation, Binary::FSub, Kind::Floats);
    case spv::OpFMul: return binary(operation, Binary::FMul, Kind::Floats);
    case spv::OpFDiv: return binary(operation, Binary::FDiv, Kind::Floats);
    case spv::OpFRem: return floatRemainder(operation);
    case spv::OpFMod: return floatModulus(operation);
    case spv::OpVectorTimesScalar: return vectorTimesScalar(operation);
    case spv::OpDot: return floatDot(operation);
    case newer::OpFmaKHR: return fusedMultiplyAdd(operation);

    case spv::OpShiftLeftLogical: return shift(operation, Binary::Shl);
    case spv::OpShiftRightLogical: return shift(operation, Binary::LShr);
    case spv::OpShiftRightArithmetic: return shift(operation, Binary::AShr);
    case spv::OpBitwiseAnd:
    case spv::OpLogicalAnd: return binary(operation, Binary::And);
    case spv::OpBitwiseOr:
    case spv::OpLogicalOr: return binary(operation, Binary::Or);
    case spv::OpBitwiseXor: return binary(operation, Binary::Xor);
    case spv::OpNot:
    case spv::OpLogicalNot: return builder.CreateNot(unaryOperand(operation, Kind::Integers));
    case spv::OpAll: return combineBooleans(operation, Binary::And);
    case spv::OpAny: return combineBooleans(operation, Binary::Or);
    case spv::OpBitCount: return bitCount(operation);
    case spv::OpBitReverse:
      return builder.CreateUnaryIntrinsic(llvm::Intrinsic::bitreverse,
                                          unaryOperand(operation, Kind::Integers));
    case spv::OpBitFieldInsert: return bitField(operation, "bitfield_insert", 2);
    case spv::OpBitFieldSExtract: return bitField(operation, "bitfield_extract_signed", 1);
    case spv::OpBitFieldUExtract: return bitField(operation, "bitfield_extract_unsigned", 1);
    default: return nullptr;
  }
}

}  // namespace heddle::compiler::spirv
