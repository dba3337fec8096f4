// Values of vectors, arrays and structs: building them, and taking them apart.
#include <llvm/ADT/SmallVectorExtras.h>

#include "compiler/frontend/spirv/families.h"

namespace heddle::compiler::spirv {
namespace {

using llvm::Type;
using llvm::Value;

// Changing one element of a constant spells out all the others.
constexpr std::uint64_t kMaxScalarsInValue = 1 << 16;

std::uint64_t partsOf(Type* type) {
  if (type->isStructTy()) return type->getStructNumElements();
  if (type->isArrayTy()) return type->getArrayNumElements();
  return type->isVectorTy() ? componentsOf(type) : 0;
}

Type* partType(const Operation& operation, Type* whole, std::uint64_t index) {
  operation.require(index < partsOf(whole), "the index " + llvm::Twine(index) + " is out of range");
  return whole->getContainedType(whole->isStructTy() ? index : 0);
}

Type* compositeResult(const Operation& operation) {
  const Instruction& instruction = operation.instruction;
  Type* type = operation.translation.types.getSized(instruction.type, instruction);
  operation.require(
      operation.translation.types.scalarsIn(instruction.type, instruction) <= kMaxScalarsInValue,
      "the value has more than the limit of " + llvm::Twine(kMaxScalarsInValue) + " elements");
  return type;
}

Value* getPart(const Operation& operation, Value* whole, unsigned index) {
  partType(operation, whole->getType(), index);
  return whole->getType()->isVectorTy() ? operation.builder.CreateExtractElement(whole, index)
                                        : operation.builder.CreateExtractValue(whole, index);
}

Value* setPart(const Operation& operation, Value* whole, Value* part, unsigned index) {
  operation.require(part->getType() == partType(operation, whole->getType(), index),
                    "a constituent has the wrong type");
  return whole->getType()->isVectorTy() ? operation.builder.CreateInsertElement(whole, part, index)
                                        : operation.builder.CreateInsertValue(whole, part, index);
}

Value* assemble(const Operation& operation, Type* type, llvm::ArrayRef<Value*> parts) {
  operation.require(parts.size() == partsOf(type), "it has the wrong number of constituents");
  if (type->isArrayTy() && llvm::all_of(parts, [&](const Value* part) {
        return llvm::isa<llvm::Constant>(part) && part->getType() == type->getArrayElementType();
      }))
    return llvm::ConstantArray::get(llvm::cast<llvm::ArrayType>(type),
                                    llvm::map_to_vector(parts, llvm::CastTo<llvm::Constant>));

  Value* whole = llvm::Constant::getNullValue(type);
  for (const auto [index, part] : llvm::enumerate(parts)) {
    whole = setPart(operation, whole, part, index);
  }
  return whole;
}

// Between an integer and its parts: the booleans that it packs, or its halves in memory.
Value* repack(const Operation& operation, Value* value, Type* type) {
  llvm::IRBuilder<>& builder = operation.builder;
  const bool splits = value->getType()->isIntegerTy();
  Type* composite = splits ? type : value->getType();
  operation.require(partsOf(composite) != 0 && partsOf(composite) <= 16 &&
                        partType(operation, composite, 0)->isIntegerTy(),
                    "the types do not match");

  Type* part = partType(operation, composite, 0);
  const std::uint64_t step = part->getIntegerBitWidth();
  Type* bits = builder.getIntNTy(step * partsOf(composite));
  Value* packed =
      splits ? builder.CreateZExtOrTrunc(value, bits) : llvm::Constant::getNullValue(bits);
  llvm::SmallVector<Value*> parts;
  for (unsigned index = 0; index < partsOf(composite); ++index) {
    if (splits) {
      parts.push_back(builder.CreateTrunc(builder.CreateLShr(packed, index * step), part));
    } else {
      Value* given = copyLogically(operation, getPart(operation, value, index), part);
      packed = builder.CreateOr(packed,
                                builder.CreateShl(builder.CreateZExt(given, bits), index * step));
    }
  }
  return splits ? assemble(operation, type, parts) : builder.CreateZExtOrTrunc(packed, type);
}

// A vector may be made of shorter ones.
Value* construct(const Operation& operation) {
  Type* type = compositeResult(operation);
  llvm::SmallVector<Value*> parts;
  for (std::size_t index = 0; index < operation.size(); ++index) {
    Value* part = operation.value(index);
    if (!type->isVectorTy() || !part->getType()->isVectorTy()) {
      parts.push_back(part);
      continue;
    }
    for (unsigned component = 0; component < componentsOf(part->getType()); ++component) {
      parts.push_back(getPart(operation, part, component));
    }
  }
  return assemble(operation, type, parts);
}

Value* extract(const Operation& operation) {
  Value* part = operation.value(0);
  for (std::size_t index = 1; index < operation.size(); ++index) {
    part = getPart(operation, part, operation.literal(index));
  }
  return part;
}

// The indices start at the operand `first`.
Value* insert(const Operation& operation, Value* whole, std::size_t first) {
  const unsigned index = operation.literal(first);
  Value* part = first + 1 == operation.size()
                    ? operation.value(0)
                    : insert(operation, getPart(operation, whole, index), first + 1);
  return setPart(operation, whole, part, index);
}

// The two vectors may differ in length, and a component may be undefined.
Value* shuffle(const Operation& operation) {
  llvm::IRBuilder<>& builder = operation.builder;
  Value* first = operation.value(0, Kind::Vector);
  Value* second = operation.value(1, Kind::Vector);
  operation.require(first->getType()->getScalarType() == second->getType()->getScalarType() &&
                        componentsOf(operation.resultType(Kind::Vector)) == operation.size() - 2,
                    "the vectors do not fit each other");
  const int firstLength = static_cast<int>(componentsOf(first->getType()));
  const int secondLength = static_cast<int>(componentsOf(second->getType()));
  const int length = std::max(firstLength, secondLength);

  llvm::SmallVector<int> mask;
  for (std::size_t index = 2; index < operation.size(); ++index) {
    const auto source = static_cast<int>(operation.literal(index));
    operation.require(source >= -1 && source < firstLength + secondLength,
                      "a component is out of range");
    mask.push_back(source < firstLength ? source : source - firstLength + length);
  }
  first = resize(builder, first, length);
  return builder.CreateShuffleVector(first, resize(builder, second, length), mask);
}

Value* extractAnywhere(const Operation& operation) {
  Value* vector = operation.value(0, Kind::Vector);
  return operation.builder.CreateExtractElement(vector, operation.value(1, Kind::Integer));
}

Value* insertAnywhere(const Operation& operation) {
  Value* vector = operation.value(0, Kind::Vector);
  Value* component = operation.value(1, vector->getType()->getScalarType());
  return operation.builder.CreateInsertElement(vector, component,
                                               operation.value(2, Kind::Integer));
}

}  // namespace

Value* copyLogically(const Operation& operation, Value* whole, Type* type) {
  Type* given = whole->getType();
  if (given == type) return whole;
  if (type->isIntOrIntVectorTy() && given->isIntOrIntVectorTy() && partsOf(given) == partsOf(type))
    return operation.builder.CreateZExtOrTrunc(whole, type);
  if (type->isIntegerTy() || given->isIntegerTy()) return repack(operation, whole, type);
  operation.require(type->isAggregateType() && given->isAggregateType(), "the types do not match");
  if (llvm::isa<llvm::ConstantAggregateZero>(whole)) return llvm::Constant::getNullValue(type);
  operation.require(
      llvm::isa<llvm::ConstantAggregate, llvm::ConstantDataSequential>(whole) ||
          operation.translation.module.getDataLayout().getTypeAllocSize(type) <= kMaxScalarsInValue,
      "the value is too large to convert");

  llvm::SmallVector<Value*> parts;
  for (unsigned index = 0; index < partsOf(type); ++index) {
    parts.push_back(copyLogically(operation, getPart(operation, whole, index),
                                  partType(operation, type, index)));
  }
  return assemble(operation, type, parts);
}

Value* resize(llvm::IRBuilder<>& builder, Value* value, unsigned components) {
  const unsigned given = componentsOf(value->getType());
  if (given == components) return value;
  if (components == 1) return builder.CreateExtractElement(value, std::uint64_t{0});
  if (given == 1) return builder.CreateVectorSplat(components, value);

  llvm::SmallVector<int> mask;
  for (unsigned index = 0; index < components; ++index) {
    mask.push_back(static_cast<int>(std::min(index, given - 1)));
  }
  return builder.CreateShuffleVector(value, mask);
}

Value* translateComposite(const Operation& operation) {
  switch (operation.opcode) {
    case spv::OpUndef:
      return llvm::Constant::getNullValue(
          operation.translation.types.getSized(operation.instruction.type, operation.instruction));
    case spv::OpCopyObject:
    case spv::OpExpectKHR: return operation.value(0);
    case spv::OpCopyLogical:
      return copyLogically(operation, operation.value(0), compositeResult(operation));
    case spv::OpCompositeConstruct: return construct(operation);
    case spv::OpCompositeExtract: return extract(operation);
    case spv::OpCompositeInsert:
      return insert(operation, operation.value(1, compositeResult(operation)), 2);
    case spv::OpVectorShuffle: return shuffle(operation);
    case spv::OpVectorExtractDynamic: return extractAnywhere(operation);
    case spv::OpVectorInsertDynamic: return insertAnywhere(operation);
    default: return nullptr;
  }
}

}  // namespace heddle::compiler::spirv
