#include "compiler/frontend/spirv/types.h"

#include <llvm/ADT/SmallVectorExtras.h>

#include "compiler/support/address_space.h"

namespace heddle::compiler::spirv {

using namespace llvm;

unsigned addressSpaceOf(unsigned storageClass, const Instruction& user) {
  switch (storageClass) {
    case spv::StorageClassFunction:
    case spv::StorageClassPrivate:
    case spv::StorageClassInput: return kPrivateSpace;
    case spv::StorageClassCrossWorkgroup:
    case spv::StorageClassDeviceOnlyINTEL:
    case spv::StorageClassHostOnlyINTEL: return kGlobalSpace;
    case spv::StorageClassUniformConstant: return kConstantSpace;
    case spv::StorageClassWorkgroup: return kLocalSpace;
    case spv::StorageClassGeneric: return kGenericSpace;
    default: user.fail("OpenCL has no storage class " + nameOf("StorageClass", storageClass));
  }
}

bool Types::isDeclaredBy(unsigned opcode) {
  return (opcode >= spv::OpTypeVoid && opcode <= spv::OpTypePipe) ||
         opcode == newer::OpTypeUntypedPointerKHR;
}

Type* Types::getSized(Id id, const Instruction& user) {
  Type* type = get(id, user);
  user.require(type->isSized(), "the type %" + Twine(id) + " has no size");
  return type;
}

Type* Types::inMemory(Type* type) {
  if (type->isVectorTy() && type->isIntOrIntVectorTy(1)) {
    if (!index_.isFromLlvm()) return type->getWithNewBitWidth(8);
    return Type::getIntNTy(context_, alignTo(type->getPrimitiveSizeInBits().getFixedValue(), 8));
  }
  if (!type->isAggregateType()) return type;
  if (Type* known = inMemory_.lookup(type)) return known;

  const auto parts = map_to_vector(type->subtypes(), [&](Type* part) -> Type* {
    const bool isWide = part->isIntegerTy() && part->getIntegerBitWidth() > 64;
    return isWide ? ArrayType::get(Type::getInt64Ty(context_), 2) : inMemory(part);
  });
  if (type->isArrayTy())
    return inMemory_[type] = ArrayType::get(parts[0], type->getArrayNumElements());
  return inMemory_[type] = StructType::get(context_, parts, cast<StructType>(type)->isPacked());
}

const Types::Entry& Types::find(Id id, const Instruction& user) {
  if (const auto known = entries_.find(id); known != entries_.end()) return known->second;

  const Instruction& declaration = index_.definition(id, user);
  user.require(isDeclaredBy(declaration.opcode), "%" + Twine(id) + " is no type");
  declaration.require(++nesting_ <= kMaxNesting, "the type contains itself");
  const Entry entry = declaration.opcode == spv::OpTypeArray    ? makeArray(declaration)
                      : declaration.opcode == spv::OpTypeStruct ? makeStruct(declaration)
                                                                : Entry{makeSimple(declaration)};
  --nesting_;

  declaration.require(entry.depth <= kMaxNesting,
                      "types nest deeper than the limit of " + Twine(kMaxNesting));
  declaration.require(entry.scalars <= kMaxScalarsInType,
                      "the type has more than the limit of 2^40 elements");
  return entries_[id] = entry;
}

Type* Types::makeSimple(const Instruction& declaration) {
  Type* memoryObject = PointerType::get(context_, kGlobalSpace);
  Type* handle = Type::getInt64Ty(context_);
  switch (declaration.opcode) {
    case spv::OpTypeVoid: return Type::getVoidTy(context_);
    case spv::OpTypeBool: return Type::getInt1Ty(context_);
    case spv::OpTypeInt:
      declaration.require(declaration[0] >= 1 && declaration[0] <= 128,
                          "an integer has 1 to 128 bits");
      return Type::getIntNTy(context_, declaration[0]);
    case spv::OpTypeFloat:
      declaration.require(declaration.operands.size() == 1, "the encoding is not IEEE 754's");
      if (declaration[0] == 16) return Type::getHalfTy(context_);
      if (declaration[0] == 32) return Type::getFloatTy(context_);
      declaration.require(declaration[0] == 64, "a float has 16, 32 or 64 bits");
      return Type::getDoubleTy(context_);
    case spv::OpTypeVector: return makeVector(declaration);
    case spv::OpTypeOpaque: return StructType::create(context_);
    case spv::OpTypePointer:
    case newer::OpTypeUntypedPointerKHR:
      return PointerType::get(context_, addressSpaceOf(declaration[0], declaration));
    case spv::OpTypeFunction: return makeFunction(declaration);
    case spv::OpTypeImage:
    case spv::OpTypePipe: return memoryObject;
    case spv::OpTypeSampledImage: return StructType::get(memoryObject, handle);
    case spv::OpTypeSampler:
    case spv::OpTypeEvent:
    case spv::OpTypeDeviceEvent:
    case spv::OpTypeReserveId:
    case spv::OpTypeQueue: return handle;
    default: declaration.fail("OpenCL has no such type");
  }
}

Type* Types::makeVector(const Instruction& declaration) {
  Type* component = get(declaration[0], declaration);
  declaration.require(component->isIntegerTy() || component->isFloatingPointTy(),
                      "a vector holds numbers or booleans");
  declaration.require(is_contained({2U, 3U, 4U, 8U, 16U}, declaration[1]),
                      "a vector has 2, 3, 4, 8 or 16 components");
  return FixedVectorType::get(component, declaration[1]);
}

Type* Types::makeFunction(const Instruction& declaration) {
  Type* result = get(declaration[0], declaration);
  if (!result->isVoidTy()) getSized(declaration[0], declaration);

  SmallVector<Type*> parameters;
  for (const Id parameter : declaration.operands.drop_front()) {
    parameters.push_back(getSized(parameter, declaration));
  }
  return FunctionType::get(result, parameters, false);
}

// So is what holds one, which only a pointer may name.
static bool isOpaque(const Type* type) {
  return type->isStructTy() && cast<StructType>(type)->isOpaque();
}

Types::Entry Types::makeArray(const Instruction& declaration) {
  const Entry element = find(declaration[0], declaration);
  if (isOpaque(element.type)) return element;
  Type* type = getSized(declaration[0], declaration);
  const std::uint64_t length = evaluator_(declaration[1], declaration);
  return {ArrayType::get(type, length),
          SaturatingMultiply(element.scalars, std::max<std::uint64_t>(length, 1)),
          element.depth + 1};
}

Types::Entry Types::makeStruct(const Instruction& declaration) {
  Entry entry;
  SmallVector<Type*> members;
  for (const Id member : declaration.operands) {
    if (isOpaque(get(member, declaration))) return find(member, declaration);
    members.push_back(getSized(member, declaration));
    entry.scalars += find(member, declaration).scalars;
    entry.depth = std::max(entry.depth, find(member, declaration).depth + 1);
  }
  const bool isPacked = index_.decoration(declaration.result, spv::DecorationCPacked) != nullptr;
  entry.type = StructType::get(context_, members, isPacked);
  return entry;
}

}  // namespace heddle::compiler::spirv
