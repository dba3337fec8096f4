// Conversions between numbers, pointers and storage classes.
#include "compiler/frontend/spirv/families.h"
#include "compiler/support/address_space.h"
#include "compiler/support/type_names.h"

namespace heddle::compiler::spirv {
namespace {

using llvm::Type;
using llvm::Value;

enum class Number : std::uint8_t { Unsigned, Signed, Floating };

Kind kindOf(Number number) {
  return number == Number::Floating ? Kind::Floats : Kind::Integers;
}

Value* convert(const Operation& operation, Number from, Number to, bool saturates = false) {
  Value* operand = operation.value(0, kindOf(from));
  Type* type = operation.resultType(kindOf(to), operand);
  const bool fromSigned = from == Number::Signed;
  const bool toSigned = to == Number::Signed;

  saturates |= operation.decoration(spv::DecorationSaturatedConversion) != nullptr;
  std::string suffix = saturates && to != Number::Floating ? "_sat" : "";
  if (const Instruction* rounding = operation.decoration(spv::DecorationFPRoundingMode))
    suffix += roundingSuffix(operation, (*rounding)[2]);
  if (!suffix.empty()) {
    operation.require(!mangledType(*type, toSigned).empty(), "OpenCL has no such result type");
    return operation.call("convert_" + typeName(*type, toSigned) + suffix, type,
                          {{operand, fromSigned}});
  }
  return operation.builder.CreateCast(
      llvm::CastInst::getCastOpcode(operand, fromSigned, type, toSigned), operand, type);
}

// Producers also take handles in and out this way, as for CLK_NULL_EVENT.
Value* reinterpret(const Operation& operation) {
  llvm::IRBuilder<>& builder = operation.builder;
  Value* operand = operation.value(0);
  Type* from = operand->getType();
  Type* to = operation.resultType();
  if (from->isPointerTy() && to->isPointerTy()) return builder.CreateAddrSpaceCast(operand, to);

  if (from->isPointerTy()) operand = builder.CreatePtrToInt(operand, builder.getInt64Ty());
  Type* bits = to->isPointerTy() ? builder.getInt64Ty() : to;
  if (operation.opcode != spv::OpBitcast && operand->getType()->isIntegerTy() &&
      bits->isIntegerTy())
    operand = builder.CreateZExtOrTrunc(operand, bits);
  operation.require(llvm::CastInst::castIsValid(llvm::Instruction::BitCast, operand, bits),
                    "the result and the operand differ in size");
  return builder.CreateBitOrPointerCast(builder.CreateBitCast(operand, bits), to);
}

Value* castIfIn(const Operation& operation) {
  const unsigned space = addressSpaceOf(operation.literal(1), operation.instruction);
  operation.require(space != kConstantSpace && space != kGenericSpace,
                    "a Generic pointer cannot point there");
  const char* function = space == kGlobalSpace  ? "__to_global"
                         : space == kLocalSpace ? "__to_local"
                                                : "__to_private";
  return operation.callSymbol(function, operation.builder.getPtrTy(space),
                              {operation.generic(operation.value(0, Kind::Pointer))});
}

// The bits for local and global memory are 8 places above those of cl_mem_fence_flags.
Value* semanticsOfPointer(const Operation& operation) {
  llvm::IRBuilder<>& builder = operation.builder;
  const Argument pointer = Argument::pointer(operation.value(0), *builder.getVoidTy());
  return builder.CreateShl(operation.call("get_fence", builder.getInt32Ty(), {pointer}), 8);
}

Value* convertBfloat16(const Operation& operation, const char* function, Type* from, Type* to) {
  Type* shape = operation.value(0)->getType();
  Value* operand = operation.value(0, shape->getWithNewType(from));
  return operation.call(function, shape->getWithNewType(to), {operand});
}

}  // namespace

std::string roundingSuffix(const Operation& operation, unsigned mode) {
  static constexpr std::array kSuffixes{"_rte", "_rtz", "_rtp", "_rtn"};
  operation.require(mode < kSuffixes.size(), "there is no such rounding mode");
  return kSuffixes[mode];
}

Value* translateConversion(const Operation& operation) {
  using enum Number;
  llvm::IRBuilder<>& builder = operation.builder;
  switch (operation.opcode) {
    case spv::OpConvertFToU: return convert(operation, Floating, Unsigned);
    case spv::OpConvertFToS: return convert(operation, Floating, Signed);
    case spv::OpConvertUToF: return convert(operation, Unsigned, Floating);
    case spv::OpConvertSToF: return convert(operation, Signed, Floating);
    case spv::OpUConvert: return convert(operation, Unsigned, Unsigned);
    case spv::OpSConvert: return convert(operation, Signed, Signed);
    case spv::OpFConvert: return convert(operation, Floating, Floating);
    case spv::OpSatConvertSToU: return convert(operation, Signed, Unsigned, true);
    case spv::OpSatConvertUToS: return convert(operation, Unsigned, Signed, true);
    case newer::OpConvertFToBF16INTEL:
      return convertBfloat16(operation, "intel_convert_bfloat16_as_ushort", builder.getFloatTy(),
                             builder.getInt16Ty());
    case newer::OpConvertBF16ToFINTEL:
      return convertBfloat16(operation, "intel_convert_as_bfloat16_float", builder.getInt16Ty(),
                             builder.getFloatTy());

    case spv::OpBitcast:
    case spv::OpConvertPtrToU:
    case spv::OpConvertUToPtr: return reinterpret(operation);
    case spv::OpPtrCastToGeneric:
    case spv::OpGenericCastToPtr:
    case spv::OpPtrCastToCrossWorkgroupINTEL:
    case spv::OpCrossWorkgroupCastToPtrINTEL:
      return builder.CreateAddrSpaceCast(operation.value(0, Kind::Pointer),
                                         operation.resultType(Kind::Pointer));
    case spv::OpGenericCastToPtrExplicit: return castIfIn(operation);
    case spv::OpGenericPtrMemSemantics: return semanticsOfPointer(operation);
    default: return nullptr;
  }
}

}  // namespace heddle::compiler::spirv
