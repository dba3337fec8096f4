#include "compiler/frontend/spirv/operation.h"

#include <llvm/ADT/SmallVectorExtras.h>

#include "compiler/frontend/spirv/functions.h"
#include "compiler/support/address_space.h"
#include "compiler/support/type_names.h"

namespace heddle::compiler::spirv {
namespace {

using llvm::Twine;
using llvm::Type;
using llvm::Value;

// Returns what the type should be and is not, or null.
const char* shortfall(const Type& type, Kind kind) {
  switch (kind) {
    case Kind::Any: return nullptr;
    case Kind::Integers: return type.isIntOrIntVectorTy() ? nullptr : "integers";
    case Kind::Floats: return type.isFPOrFPVectorTy() ? nullptr : "floating-point numbers";
    case Kind::Booleans: return type.isIntOrIntVectorTy(1) ? nullptr : "booleans";
    case Kind::Integer: return type.isIntegerTy() ? nullptr : "a scalar integer";
    case Kind::Vector: return type.isVectorTy() ? nullptr : "a vector";
    case Kind::Pointer: return type.isPointerTy() ? nullptr : "a pointer";
  }
}

std::string pointerTo(const Value& pointer, const std::string& pointee) {
  if (pointee.empty() || !pointer.getType()->isPointerTy()) return "";
  return "PU3AS" + std::to_string(pointer.getType()->getPointerAddressSpace()) + pointee;
}

}  // namespace

Argument::Argument(Value* value, bool isSigned)
    : value(value), mangled(mangledType(*value->getType(), isSigned)) {}

Argument Argument::pointer(Value* value, const Type& pointee, bool isSigned) {
  Argument argument(value);
  argument.mangled = pointerTo(*value, mangledType(pointee, isSigned));
  return argument;
}

Argument Argument::handle(Value* value, const std::string& name) {
  Argument argument(value);
  argument.mangled = std::to_string(name.size()) + name;
  return argument;
}

Argument Argument::pointerToHandle(Value* value, const std::string& name) {
  Argument argument = handle(value, name);
  argument.mangled = pointerTo(*value, argument.mangled);
  return argument;
}

unsigned componentsOf(const Type* type) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return vector != nullptr ? vector->getNumElements() : 1;
}

bool hasOddWidth(const Type& type) {
  return type.isIntOrIntVectorTy() &&
         !llvm::is_contained({8U, 16U, 32U, 64U}, type.getScalarSizeInBits());
}

Operation::Operation(Translation& translation, const Instruction& instruction, std::size_t skipped)
    : translation(translation),
      instruction(instruction),
      builder(translation.builder),
      opcode(instruction.opcode),
      skipped_(skipped) {
  require(skipped <= instruction.operands.size(), "it has too few operands");
}

llvm::APInt Operation::bits(std::size_t index, unsigned width) const {
  llvm::APInt words(llvm::alignTo(width, 32), 0);
  for (unsigned word = 0; word * 32 < width; ++word) {
    words.insertBits(literal(index + word), word * 32, 32);
  }
  return words.trunc(width);
}

std::uint64_t Operation::number(std::size_t index) const {
  return translation.numberOf(literal(index), instruction);
}

Value* Operation::value(std::size_t index, Kind kind) const {
  Value* operand = translation.valueOf(literal(index), instruction);
  if (const char* wanted = shortfall(*operand->getType(), kind))
    instruction.fail("%" + Twine(literal(index)) + " must be " + wanted);
  return operand;
}

Value* Operation::value(std::size_t index, Type* type) const {
  Value* operand = value(index);
  require(operand->getType() == type, "%" + Twine(literal(index)) + " has the wrong type");
  return operand;
}

Value* Operation::integer(std::size_t index, unsigned bits) const {
  return builder.CreateZExtOrTrunc(value(index, Kind::Integer), builder.getIntNTy(bits));
}

const Instruction& Operation::typeOf(std::size_t index) const {
  value(index);
  const Index& ids = translation.index;
  return ids.definition(ids.definition(literal(index), instruction).type, instruction);
}

const Instruction& Operation::typeOf(std::size_t index, unsigned opcode) const {
  const Instruction& type = typeOf(index);
  if (type.opcode != opcode)
    instruction.fail("the type of %" + Twine(literal(index)) + " is no Op" + nameOf("Op", opcode));
  return type;
}

Type* Operation::pointee(std::size_t index) const {
  return translation.types.getInMemory(typeOf(index, spv::OpTypePointer)[1], instruction);
}

Type* Operation::resultType(Kind kind) const {
  Type* type = translation.types.get(instruction.type, instruction);
  require(type->isSized() || type->isVoidTy(), "no value can have the result type");
  if (const char* wanted = shortfall(*type, kind))
    instruction.fail(Twine("the result must be ") + wanted);
  return type;
}

Type* Operation::resultType(Kind kind, const Value* operand) const {
  Type* type = resultType(kind);
  require(componentsOf(type) == componentsOf(operand->getType()),
          "the result and the operand differ in their number of components");
  return type;
}

const Instruction* Operation::decoration(unsigned kind) const {
  return translation.index.decoration(instruction.result, kind);
}

llvm::Align Operation::alignmentFor(Type* type) const {
  std::uint64_t bytes = 1;
  if (const Instruction* given = decoration(spv::DecorationAlignment)) bytes = (*given)[2];
  if (const Instruction* given = decoration(spv::DecorationAlignmentId))
    bytes = translation.numberOf((*given)[2], *given);
  require(llvm::isPowerOf2_64(bytes) && bytes <= Value::MaximumAlignment,
          "the alignment is no power of two up to 2^32");
  return std::max(llvm::Align(bytes), translation.module.getDataLayout().getABITypeAlign(type));
}

Value* Operation::call(const Twine& name, Type* result, llvm::ArrayRef<Argument> arguments) const {
  const std::string text = name.str();
  std::string symbol = "_Z" + std::to_string(text.size()) + text + (arguments.empty() ? "v" : "");
  for (const Argument& argument : arguments) {
    require(!argument.mangled.empty(), "OpenCL's " + text + " takes no operand of this type");
    symbol += argument.mangled;
  }
  // The module may have a function of its own with that name, as C++ programs often do.
  return callSymbol(symbol + ".spirv", result,
                    llvm::map_to_vector(arguments, std::mem_fn(&Argument::value)));
}

Value* Operation::callSymbol(const Twine& symbol, Type* result,
                             llvm::ArrayRef<Value*> arguments) const {
  const auto types = llvm::map_to_vector(arguments, std::mem_fn(&Value::getType));
  llvm::FunctionCallee callee = translation.module.getOrInsertFunction(
      symbol.str(), llvm::FunctionType::get(result, types, false));
  auto* function = llvm::dyn_cast<llvm::Function>(callee.getCallee());
  require(function != nullptr, "a variable has taken the name " + symbol);
  setConventions(*function);

  llvm::CallInst* call = builder.CreateCall(callee, arguments);
  call->setCallingConv(function->getCallingConv());
  return call;
}

Value* Operation::generic(Value* pointer) const {
  return builder.CreateAddrSpaceCast(pointer, builder.getPtrTy(kGenericSpace));
}

}  // namespace heddle::compiler::spirv
