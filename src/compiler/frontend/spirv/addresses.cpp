// Access chains and other arithmetic on pointers.
#include "compiler/frontend/spirv/families.h"

namespace heddle::compiler::spirv {
namespace {

using llvm::Type;
using llvm::Value;

struct Chain {
  // It names the type that it indexes, since its pointer does not.
  bool isUntyped = false;
  // The first index steps over whole objects.
  bool hasElement = false;
  bool isInBounds = false;
};

// LLVM's producers write a constant address as a base of any type, perhaps a 0, and an offset in
// bytes. The result is then not of the type that the chain leads to.
bool countsBytes(const Operation& chain) {
  Translation& translation = chain.translation;
  const Instruction& pointer =
      translation.index.definition(chain.instruction.type, chain.instruction);
  if (chain.instruction.opcode != spv::OpSpecConstantOp || pointer.opcode != spv::OpTypePointer)
    return false;
  const Type* whole = translation.types.get(chain.typeOf(0)[1], chain.instruction);
  const Type* result = translation.types.get(pointer[1], pointer);
  if (result != whole && !result->isIntegerTy(8)) return false;
  if (chain.size() == 2) return result != whole;
  if (chain.size() != 3 || chain.number(1) != 0) return false;
  if (!whole->isStructTy())
    return whole->getNumContainedTypes() == 0 || whole->getContainedType(0) != result;

  // LLVM numbers members with 32 bits.
  const std::uint64_t member = chain.number(2);
  return member >= whole->getStructNumElements() || whole->getStructElementType(member) != result ||
         (translation.index.isFromLlvm() && chain.value(2)->getType()->isIntegerTy(64));
}

Value* follow(const Operation& operation, Chain chain) {
  llvm::IRBuilder<>& builder = operation.builder;
  if (!chain.isUntyped && !chain.hasElement && operation.size() == 1)
    return operation.value(0, Kind::Pointer);
  std::size_t next = chain.isUntyped ? 1 : 0;
  Type* whole = chain.isUntyped ? operation.translation.types.getInMemory(operation.literal(0),
                                                                          operation.instruction)
                                : operation.pointee(0);
  Value* base = operation.value(next++, Kind::Pointer);

  if (!chain.isUntyped && chain.hasElement && countsBytes(operation))
    return builder.CreatePtrAdd(base, operation.value(operation.size() - 1, Kind::Integer));

  llvm::SmallVector<Value*> indices{chain.hasElement ? operation.value(next++, Kind::Integer)
                                                     : builder.getInt64(0)};
  for (Type* type = whole; next < operation.size(); ++next) {
    if (type->isStructTy()) {
      const std::uint64_t member = operation.number(next);
      operation.require(member < type->getStructNumElements(), "the struct has no such member");
      indices.push_back(builder.getInt32(member));
      type = type->getStructElementType(member);
    } else {
      operation.require(type->isArrayTy() || type->isVectorTy(), "it has too many indices");
      indices.push_back(operation.value(next, Kind::Integer));
      type = type->getContainedType(0);
    }
  }
  return builder.CreateGEP(
      whole, base, indices, "",
      chain.isInBounds ? llvm::GEPNoWrapFlags::inBounds() : llvm::GEPNoWrapFlags::none());
}

std::uint64_t sizeOfPointee(const Operation& operation) {
  return operation.translation.module.getDataLayout().getTypeAllocSize(operation.pointee(0));
}

// Between untyped pointers, the distance is in bytes.
Value* distance(const Operation& operation) {
  llvm::IRBuilder<>& builder = operation.builder;
  Value* a = operation.value(0, Kind::Pointer);
  Value* b = operation.value(1, a->getType());
  Type* unit =
      operation.typeOf(0).opcode == spv::OpTypePointer ? operation.pointee(0) : builder.getInt8Ty();
  return builder.CreateSExtOrTrunc(builder.CreatePtrDiff(unit, a, b),
                                   operation.resultType(Kind::Integer));
}

}  // namespace

Value* translateAddress(const Operation& operation) {
  switch (operation.opcode) {
    case spv::OpAccessChain: return follow(operation, {});
    case spv::OpInBoundsAccessChain: return follow(operation, {.isInBounds = true});
    case spv::OpPtrAccessChain: return follow(operation, {.hasElement = true});
    case spv::OpInBoundsPtrAccessChain:
      return follow(operation, {.hasElement = true, .isInBounds = true});
    case newer::OpUntypedAccessChainKHR: return follow(operation, {.isUntyped = true});
    case newer::OpUntypedInBoundsAccessChainKHR:
      return follow(operation, {.isUntyped = true, .isInBounds = true});
    case newer::OpUntypedPtrAccessChainKHR:
      return follow(operation, {.isUntyped = true, .hasElement = true});
    case newer::OpUntypedInBoundsPtrAccessChainKHR:
      return follow(operation, {.isUntyped = true, .hasElement = true, .isInBounds = true});
    case spv::OpPtrDiff: return distance(operation);
    case spv::OpSizeOf:
      return operation.builder.CreateZExtOrTrunc(
          operation.builder.getInt64(sizeOfPointee(operation)),
          operation.resultType(Kind::Integer));
    default: return nullptr;
  }
}

}  // namespace heddle::compiler::spirv
