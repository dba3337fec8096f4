// The instruction set OpenCL.std. Most of its instructions have the name and the operands of an
// OpenCL C function, after a prefix that says whether integers are signed.
#include <llvm/ADT/StringSwitch.h>

#include "compiler/frontend/spirv/families.h"

namespace heddle::compiler::spirv {
namespace {

using llvm::StringRef;
using llvm::Type;
using llvm::Value;

// vloadn, vstore_half_r, vloada_halfn and the like. An "n" stands for the number of components, and
// "_r" for a rounding mode in the last operand.
Value* accessVector(const Operation& operation, StringRef name) {
  llvm::IRBuilder<>& builder = operation.builder;
  const bool stores = name.starts_with("vstore");
  Type* type = stores ? operation.value(0)->getType() : operation.resultType();
  const std::string rounding =
      name.consume_back("_r") ? roundingSuffix(operation, operation.literal(3)) : "";
  const std::string count = name.consume_back("n") ? std::to_string(componentsOf(type)) : "";

  llvm::SmallVector<Argument> arguments;
  if (stores) arguments.push_back(operation.value(0));
  arguments.push_back(operation.integer(arguments.size(), 64));
  Type* element = name.ends_with("half") ? builder.getHalfTy() : type->getScalarType();
  arguments.push_back(Argument::pointer(operation.value(arguments.size()), *element));
  return operation.call(name + count + rounding, operation.resultType(), arguments);
}

// The format may be in any memory, and a pointer to an array of characters.
Value* print(const Operation& operation) {
  llvm::SmallVector<Value*> arguments{operation.value(0, Kind::Pointer)};
  for (std::size_t index = 1; index < operation.size(); ++index) {
    arguments.push_back(operation.value(index));
  }
  return operation.callSymbol("printf", operation.builder.getInt32Ty(), arguments);
}

// Such a pointer gets a second result, which has as many components as the first.
Argument secondResult(const Operation& operation, StringRef name, Value* pointer) {
  Type* type = operation.resultType(Kind::Floats);
  if (name == "frexp" || name == "lgamma_r" || name == "remquo")
    type = type->getWithNewType(operation.builder.getInt32Ty());
  return Argument::pointer(pointer, *type, true);
}

// Producers state the error that they allow a square root or a division, and those are rounded
// correctly. Of the other functions only OpenCL's loosest bound is certain.
void requireAccuracy(const Operation& operation, StringRef name) {
  constexpr float kLoosestUlps = 16;
  const Instruction* allowed = operation.decoration(newer::kMaxErrorDecoration);
  operation.require(
      allowed == nullptr || name == "sqrt" || std::bit_cast<float>((*allowed)[2]) >= kLoosestUlps,
      "the device cannot promise that accuracy of " + name);
}

// Optimizers make these of bit-fields. OpenCL C has no function for their widths.
Value* computeInOddWidth(const Operation& operation, StringRef name) {
  namespace intrinsic = llvm::Intrinsic;
  llvm::IRBuilder<>& builder = operation.builder;
  Type* type = operation.resultType();
  Value* first = operation.value(0, type);
  if (name == "u_abs") return first;
  if (name == "popcount") return builder.CreateUnaryIntrinsic(intrinsic::ctpop, first);

  const auto id = llvm::StringSwitch<intrinsic::ID>(name)
                      .Case("s_abs", intrinsic::abs)
                      .Case("clz", intrinsic::ctlz)
                      .Case("ctz", intrinsic::cttz)
                      .Case("s_min", intrinsic::smin)
                      .Case("u_min", intrinsic::umin)
                      .Case("s_max", intrinsic::smax)
                      .Case("u_max", intrinsic::umax)
                      .Case("s_add_sat", intrinsic::sadd_sat)
                      .Case("u_add_sat", intrinsic::uadd_sat)
                      .Case("s_sub_sat", intrinsic::ssub_sat)
                      .Case("u_sub_sat", intrinsic::usub_sat)
                      .Default(intrinsic::not_intrinsic);
  operation.require(id != intrinsic::not_intrinsic,
                    name + " takes integers of 8, 16, 32 or 64 bits");
  // The second operand of the first three says that no value gives poison.
  const bool isUnary = id == intrinsic::abs || id == intrinsic::ctlz || id == intrinsic::cttz;
  return builder.CreateBinaryIntrinsic(id, first,
                                       isUnary ? builder.getFalse() : operation.value(1, type));
}

Value* callNamesake(const Operation& operation, StringRef name) {
  const bool isSigned = name.consume_front("s_");
  name.consume_front("u_");
  // These exist for float alone, but producers use them for any type.
  const bool isApproximate =
      name.starts_with("native_") || name.starts_with("half_") || name.starts_with("fast_");
  if (isApproximate && !operation.resultType()->getScalarType()->isFloatTy())
    name = name.split('_').second;
  if (name == "divide" || name == "recip") {
    Type* type = operation.resultType(Kind::Floats);
    Value* first = operation.value(0, type);
    return name == "divide" ? operation.builder.CreateFDiv(first, operation.value(1, type))
                            : operation.builder.CreateFDiv(llvm::ConstantFP::get(type, 1), first);
  }
  name = llvm::StringSwitch<StringRef>(name)
             .Case("fclamp", "clamp")
             .Case("fmax_common", "max")
             .Case("fmin_common", "min")
             .Default(name);

  llvm::SmallVector<Argument> arguments;
  for (std::size_t index = 0; index < operation.size(); ++index) {
    Value* operand = operation.value(index);
    arguments.push_back(operand->getType()->isPointerTy() ? secondResult(operation, name, operand)
                                                          : Argument(operand, isSigned));
  }
  return operation.call(name, operation.resultType(), arguments);
}

}  // namespace

Value* translateStandard(const Operation& operation, unsigned number) {
  const std::optional<std::string_view> found = findName("OpenCL.std", number);
  if (!found) operation.instruction.fail("OpenCL.std has no instruction " + llvm::Twine(number));

  const StringRef name = *found;
  requireAccuracy(operation, name);
  if (name == "prefetch") return nullptr;
  if (name == "printf") return print(operation);
  if (name.starts_with("vload") || name.starts_with("vstore")) return accessVector(operation, name);
  if (hasOddWidth(*operation.resultType())) return computeInOddWidth(operation, name);
  return callNamesake(operation, name);
}

}  // namespace heddle::compiler::spirv
