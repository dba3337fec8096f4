#include "compiler/lowering/generated_builtins.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <cmath>

#include "compiler/support/mangling.h"

namespace heddle::compiler {
namespace {

using llvm::Type;
using llvm::Value;

enum class Rounding { Default, NearestEven, TowardZero, Up, Down };

// The end of a built-in's name, such as "4_sat_rte" in convert_int4_sat_rte.
struct Suffix {
  unsigned components = 1;
  bool saturates = false;
  Rounding rounding = Rounding::Default;
};

std::optional<Suffix> parseSuffix(llvm::StringRef text) {
  Suffix suffix;
  text.consumeInteger(10, suffix.components);
  suffix.saturates = text.consume_front("_sat");
  if (text.consume_front("_rte")) {
    suffix.rounding = Rounding::NearestEven;
  } else if (text.consume_front("_rtz")) {
    suffix.rounding = Rounding::TowardZero;
  } else if (text.consume_front("_rtp")) {
    suffix.rounding = Rounding::Up;
  } else if (text.consume_front("_rtn")) {
    suffix.rounding = Rounding::Down;
  }
  return text.empty() ? std::optional(suffix) : std::nullopt;
}

unsigned componentsOf(Type* type) {
  auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return vector ? vector->getNumElements() : 1;
}

bool isNumeric(Type* type) {
  return type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy();
}

bool skipsFloat(Type* from, Type* to) {
  return from->getScalarType()->isDoubleTy() && to->getScalarType()->isHalfTy();
}

// Returns the first value above an integer type's range.
double limitOf(Type* type, bool isSigned) {
  return std::ldexp(1.0, static_cast<int>(type->getScalarSizeInBits()) - (isSigned ? 1 : 0));
}

double lowestOf(Type* type, bool isSigned) {
  return isSigned ? -limitOf(type, true) : 0.0;
}

// Every operation works on scalars and on vectors alike.
class Builder : public llvm::IRBuilder<> {
 public:
  explicit Builder(llvm::Function& function)
      : IRBuilder(llvm::BasicBlock::Create(function.getContext(), "", &function)) {}
  explicit Builder(llvm::Instruction& before) : IRBuilder(&before) {}

  Value* integerToInteger(Value* x, bool fromSigned, Type* to, bool toSigned, bool saturates) {
    Type* from = x->getType();
    if (saturates && lowestOf(from, fromSigned) < lowestOf(to, toSigned)) {
      const auto lowest = static_cast<std::int64_t>(lowestOf(to, toSigned));
      x = CreateBinaryIntrinsic(llvm::Intrinsic::smax, x,
                                llvm::ConstantInt::getSigned(from, lowest));
    }
    if (saturates && limitOf(from, fromSigned) > limitOf(to, toSigned)) {
      x = CreateBinaryIntrinsic(fromSigned ? llvm::Intrinsic::smin : llvm::Intrinsic::umin, x,
                                CreateZExt(highestOf(to, toSigned), from));
    }
    return CreateIntCast(x, to, fromSigned);
  }

  Value* floatToInteger(Value* x, Type* to, bool toSigned, const Suffix& suffix) {
    x = roundToIntegral(atLeastFloat(x), suffix.rounding);
    // Out of range the result is unspecified, but it is still one value.
    if (!suffix.saturates) return CreateFreeze(truncate(x, to, toSigned));

    Type* from = x->getType();
    Value* lowest = llvm::ConstantFP::get(from, lowestOf(to, toSigned));
    if (toSigned) x = CreateSelect(CreateFCmpORD(x, x), x, llvm::ConstantFP::getZero(from));
    x = CreateSelect(CreateFCmpOGT(x, lowest), x, lowest);

    if (static_cast<int>(to->getScalarSizeInBits()) <= from->getFPMantissaWidth()) {
      Value* highest = llvm::ConstantFP::get(from, limitOf(to, toSigned) - 1);
      return truncate(CreateSelect(CreateFCmpOLT(x, highest), x, highest), to, toSigned);
    }
    Value* fits = CreateFCmpOLT(x, llvm::ConstantFP::get(from, limitOf(to, toSigned)));
    return CreateSelect(fits, truncate(x, to, toSigned), highestOf(to, toSigned));
  }

  Value* integerToFloat(Value* x, bool fromSigned, Type* to, Rounding rounding) {
    // An integer that float cannot hold is beyond half's range, so rounding twice is harmless.
    if (to->getScalarType()->isHalfTy()) {
      Type* single = to->getWithNewType(getFloatTy());
      return floatToFloat(integerToFloat(x, fromSigned, single, Rounding::Default), to, rounding);
    }

    Type* from = x->getType();
    Value* nearest = fromSigned ? CreateSIToFP(x, to) : CreateUIToFP(x, to);
    const bool exact = static_cast<int>(from->getScalarSizeInBits()) <= to->getFPMantissaWidth();
    if (exact || isNearest(rounding)) return nearest;

    Value* fits = CreateFCmpOLT(nearest, llvm::ConstantFP::get(to, limitOf(from, fromSigned)));
    Value* back = truncate(nearest, from, fromSigned);
    Value* above = fromSigned ? CreateICmpSGT(back, x) : CreateICmpUGT(back, x);
    Value* below = fromSigned ? CreateICmpSLT(back, x) : CreateICmpULT(back, x);
    return redirect(nearest, CreateLogicalOr(CreateNot(fits), above), CreateLogicalAnd(fits, below),
                    rounding);
  }

  Value* floatToFloat(Value* x, Type* to, Rounding rounding) {
    Type* from = x->getType();
    if (from->getScalarSizeInBits() <= to->getScalarSizeInBits()) {
      return from == to ? x : CreateFPExt(atLeastFloat(x), to);
    }

    if (skipsFloat(from, to)) return floatToFloat(toOddFloat(x), to, rounding);

    Value* nearest = CreateFPTrunc(x, to);
    if (isNearest(rounding)) return nearest;
    Value* back = CreateFPExt(nearest, from);
    return redirect(nearest, CreateFCmpOGT(back, x), CreateFCmpOLT(back, x), rounding);
  }

  Value* address(Value* base, Value* offset, Type* element, unsigned stride) {
    return CreateInBoundsGEP(llvm::ArrayType::get(element, stride), base, offset);
  }

 private:
  static bool isNearest(Rounding rounding) {
    return rounding == Rounding::Default || rounding == Rounding::NearestEven;
  }

  static Value* highestOf(Type* type, bool isSigned) {
    const unsigned bits = type->getScalarSizeInBits();
    return llvm::ConstantInt::get(
        type, isSigned ? llvm::APInt::getSignedMaxValue(bits) : llvm::APInt::getMaxValue(bits));
  }

  Value* bitsOf(Value* x) {
    Type* type = x->getType();
    return CreateBitCast(x, type->getWithNewType(getIntNTy(type->getScalarSizeInBits())));
  }

  Value* atLeastFloat(Value* x) {
    Type* type = x->getType();
    return type->getScalarType()->isHalfTy() ? CreateFPExt(x, type->getWithNewType(getFloatTy()))
                                             : x;
  }

  Value* truncate(Value* x, Type* to, bool toSigned) {
    return toSigned ? CreateFPToSI(x, to) : CreateFPToUI(x, to);
  }

  Value* roundToIntegral(Value* x, Rounding rounding) {
    switch (rounding) {
      case Rounding::NearestEven: return CreateUnaryIntrinsic(llvm::Intrinsic::rint, x);
      case Rounding::Up: return CreateUnaryIntrinsic(llvm::Intrinsic::ceil, x);
      case Rounding::Down: return CreateUnaryIntrinsic(llvm::Intrinsic::floor, x);
      default: return x;
    }
  }

  // Implements directed rounding: moves the result of rounding to nearest by one ulp if it lies on
  // the wrong side of the exact value.
  Value* redirect(Value* nearest, Value* above, Value* below, Rounding rounding) {
    Value* bits = bitsOf(nearest);
    Value* negative = CreateIsNeg(bits);
    Value* wrong = rounding == Rounding::Up     ? below
                   : rounding == Rounding::Down ? above
                                                : CreateSelect(negative, below, above);
    Value* tooLarge = CreateSelect(negative, below, above);
    Value* step = CreateSelect(tooLarge, CreateSExt(wrong, bits->getType()),
                               CreateZExt(wrong, bits->getType()));
    return CreateBitCast(CreateAdd(bits, step), nearest->getType());
  }

  // Rounds to odd. The lowest bit is then sticky, so a second rounding to half is still correct.
  Value* toOddFloat(Value* x) {
    Type* single = x->getType()->getWithNewType(getFloatTy());
    Value* truncated = floatToFloat(x, single, Rounding::TowardZero);
    Value* inexact = CreateFCmpONE(CreateFPExt(truncated, x->getType()), x);
    Value* bits = bitsOf(truncated);
    bits = CreateOr(bits, CreateZExt(inexact, bits->getType()));
    // A denormal float might be flushed. The smallest normal one rounds to the same half.
    Value* isTiny =
        CreateICmpULT(CreateSub(CreateShl(bits, 1), llvm::ConstantInt::get(bits->getType(), 1)),
                      llvm::ConstantInt::get(bits->getType(), (1 << 24) - 1));
    return CreateBitCast(CreateOr(bits, CreateShl(CreateZExt(isTiny, bits->getType()), 23)),
                         single);
  }
};

bool generateConversion(llvm::Function& function, llvm::StringRef name, bool fromSigned) {
  const bool toSigned = !name.starts_with("u");
  const llvm::StringRef typeName = name.take_while(llvm::isAlpha);
  const auto suffix = parseSuffix(name.drop_front(typeName.size()));
  if (!suffix || function.arg_size() != 1) return false;

  Value* x = function.getArg(0);
  Type* from = x->getType();
  Type* to = function.getReturnType();
  if (!isNumeric(from) || !isNumeric(to) || componentsOf(from) != componentsOf(to)) return false;

  Builder builder(function);
  if (from->isIntOrIntVectorTy() && to->isIntOrIntVectorTy()) {
    builder.CreateRet(builder.integerToInteger(x, fromSigned, to, toSigned, suffix->saturates));
  } else if (from->isIntOrIntVectorTy()) {
    builder.CreateRet(builder.integerToFloat(x, fromSigned, to, suffix->rounding));
  } else if (to->isIntOrIntVectorTy()) {
    builder.CreateRet(builder.floatToInteger(x, to, toSigned, *suffix));
  } else {
    builder.CreateRet(builder.floatToFloat(x, to, suffix->rounding));
  }
  return true;
}

// How vload and vstore find a value of some type in memory.
struct Layout {
  Type* stored;
  unsigned stride;
  Rounding rounding;

  llvm::Align alignment() const { return llvm::Align(stored->getScalarSizeInBits() / 8); }
};

std::optional<Layout> parseLayout(llvm::StringRef name, Type* value) {
  const bool padded = name.consume_front("a");
  const bool half = name.consume_front("_half");
  const auto suffix = parseSuffix(name);
  if (!suffix || suffix->components != componentsOf(value) || !isNumeric(value)) return {};
  if (half && !value->isFPOrFPVectorTy()) return {};

  return Layout{half ? value->getWithNewType(Type::getHalfTy(value->getContext())) : value,
                padded && suffix->components == 3 ? 4 : suffix->components, suffix->rounding};
}

bool endsInOffsetAndPointer(llvm::Function& function, unsigned argumentCount) {
  return function.arg_size() == argumentCount &&
         function.getArg(argumentCount - 2)->getType()->isIntegerTy() &&
         function.getArg(argumentCount - 1)->getType()->isPointerTy();
}

bool generateLoad(llvm::Function& function, llvm::StringRef name) {
  Type* result = function.getReturnType();
  const auto layout = parseLayout(name, result);
  if (!layout || !endsInOffsetAndPointer(function, 2)) return false;

  Builder builder(function);
  Value* address = builder.address(function.getArg(1), function.getArg(0),
                                   layout->stored->getScalarType(), layout->stride);
  Value* value = builder.CreateAlignedLoad(layout->stored, address, layout->alignment());
  builder.CreateRet(builder.CreateFPExt(value, result));
  return true;
}

bool generateStore(llvm::Function& function, llvm::StringRef name) {
  if (!endsInOffsetAndPointer(function, 3) || !function.getReturnType()->isVoidTy()) return false;
  Value* value = function.getArg(0);
  const auto layout = parseLayout(name, value->getType());
  if (!layout) return false;

  Builder builder(function);
  Value* address = builder.address(function.getArg(2), function.getArg(1),
                                   layout->stored->getScalarType(), layout->stride);
  builder.CreateAlignedStore(builder.floatToFloat(value, layout->stored, layout->rounding), address,
                             layout->alignment());
  builder.CreateRetVoid();
  return true;
}

bool generateShuffle(llvm::Function& function, unsigned sourceCount) {
  if (function.arg_size() != sourceCount + 1) return false;
  Type* source = function.getArg(0)->getType();
  Value* mask = function.getArg(sourceCount);
  if (!source->isVectorTy() || function.getArg(sourceCount - 1)->getType() != source ||
      !mask->getType()->isVectorTy() || !mask->getType()->isIntOrIntVectorTy() ||
      function.getReturnType() != mask->getType()->getWithNewType(source->getScalarType())) {
    return false;
  }

  Builder builder(function);
  const unsigned width = llvm::PowerOf2Ceil(componentsOf(source));
  Value* result = llvm::PoisonValue::get(function.getReturnType());
  for (unsigned i = 0; i < componentsOf(mask->getType()); ++i) {
    Value* choice = builder.CreateExtractElement(mask, i);
    Value* index = builder.CreateAnd(choice, width - 1);
    Value* component = builder.CreateExtractElement(function.getArg(0), index);
    if (sourceCount == 2) {
      component =
          builder.CreateSelect(builder.CreateIsNull(builder.CreateAnd(choice, width)), component,
                               builder.CreateExtractElement(function.getArg(1), index));
    }
    result = builder.CreateInsertElement(result, component, i);
  }
  builder.CreateRet(result);
  return true;
}

}  // namespace

bool generateBuiltin(llvm::Function& declaration) {
  const auto parameters = parameterTypes(declaration.getName());
  if (!parameters || parameters->empty()) return false;

  llvm::StringRef name = sourceName(declaration.getName());
  if (name == "shuffle") return generateShuffle(declaration, 1);
  if (name == "shuffle2") return generateShuffle(declaration, 2);
  if (name.consume_front("vload")) return generateLoad(declaration, name);
  if (name.consume_front("vstore")) return generateStore(declaration, name);
  if (name.consume_front("convert_")) {
    return generateConversion(declaration, name,
                              parameters->front().kind == ParameterType::Kind::Signed);
  }
  return false;
}

void expandDoubleToHalf(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(instructions(function))) {
      auto* cast = llvm::dyn_cast<llvm::FPTruncInst>(&instruction);
      if (!cast || !skipsFloat(cast->getSrcTy(), cast->getDestTy())) continue;

      cast->replaceAllUsesWith(
          Builder(*cast).floatToFloat(cast->getOperand(0), cast->getDestTy(), Rounding::Default));
      cast->eraseFromParent();
    }
  }
}

}  // namespace heddle::compiler
