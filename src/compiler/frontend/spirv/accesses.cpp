// Variables in functions, loads, stores and copies.
#include "compiler/frontend/spirv/families.h"
#include "compiler/frontend/spirv/variables.h"
#include "compiler/support/address_space.h"

namespace heddle::compiler::spirv {
namespace {

using llvm::Align;
using llvm::Type;
using llvm::Value;

struct Access {
  Value* pointer;
  Align alignment;
  bool isVolatile;
};

// The decoration of a variable or a parameter holds for its parts too.
bool isVolatile(const Operation& operation, Id pointer) {
  constexpr std::array kDerivations{spv::OpAccessChain,      spv::OpInBoundsAccessChain,
                                    spv::OpPtrAccessChain,   spv::OpInBoundsPtrAccessChain,
                                    spv::OpBitcast,          spv::OpPtrCastToGeneric,
                                    spv::OpGenericCastToPtr, spv::OpCopyObject};
  const Index& index = operation.translation.index;
  for (const Instruction* user = &operation.instruction;;) {
    if (index.decoration(pointer, spv::DecorationVolatile) != nullptr) return true;
    const Instruction& definition = index.definition(pointer, *user);
    if (&definition >= user || !llvm::is_contained(kDerivations, definition.opcode)) return false;
    user = &definition;
    pointer = definition[0];
  }
}

// `next` is the index of the optional memory operands, and moves past them.
Access accessTo(const Operation& operation, std::size_t pointer, Type* type, std::size_t& next) {
  const llvm::DataLayout& layout = operation.translation.module.getDataLayout();
  const Align natural = layout.getABITypeAlign(type);
  Access access{operation.value(pointer, Kind::Pointer),
                type->isIntegerTy() ? std::min(natural, Align(8)) : natural,
                isVolatile(operation, operation.literal(pointer))};
  if (next >= operation.size()) return access;

  const std::uint32_t mask = operation.literal(next++);
  access.isVolatile |= (mask & spv::MemoryAccessVolatileMask) != 0;
  if ((mask & spv::MemoryAccessAlignedMask) != 0) {
    const std::uint32_t bytes = std::max(operation.literal(next++), 1U);
    operation.require(llvm::isPowerOf2_32(bytes), "the alignment is no power of two");
    access.alignment = Align(bytes);
  }
  next += std::popcount(
      mask & (spv::MemoryAccessAliasScopeINTELMaskMask | spv::MemoryAccessNoAliasINTELMaskMask));
  return access;
}

Value* load(const Operation& operation) {
  Type* type =
      operation.translation.types.getSized(operation.instruction.type, operation.instruction);
  Type* stored = operation.translation.types.inMemory(type);
  std::size_t next = 1;
  const Access from = accessTo(operation, 0, stored, next);
  if (stored->isEmptyTy()) return llvm::Constant::getNullValue(type);
  return copyLogically(
      operation,
      operation.builder.CreateAlignedLoad(stored, from.pointer, from.alignment, from.isVolatile),
      type);
}

Value* constantInMemory(llvm::Module& module, llvm::Constant* value) {
  auto* variable = new llvm::GlobalVariable(module, value->getType(), true,
                                            llvm::GlobalValue::PrivateLinkage, value, "", nullptr,
                                            llvm::GlobalValue::NotThreadLocal, kConstantSpace);
  variable->setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::Global);
  return variable;
}

// Whether memory still holds what `load` read, at the end of `block`.
bool isFresh(const llvm::LoadInst& load, const llvm::BasicBlock& block) {
  constexpr unsigned kReach = 16;
  unsigned steps = 0;
  for (const llvm::Instruction& later : llvm::reverse(block)) {
    if (&later == &load) return load.isSimple();
    if (later.mayWriteToMemory() || ++steps == kReach) break;
  }
  return false;
}

// LLVM takes long over a larger aggregate in registers.
constexpr std::uint64_t kLargestValue = 256;

// An array or a struct moves as bytes where it can, as in Clang's code.
Value* store(const Operation& operation, Value* value, const Access& to) {
  llvm::IRBuilder<>& builder = operation.builder;
  llvm::Module& module = operation.translation.module;
  value = copyLogically(operation, value, operation.translation.types.inMemory(value->getType()));
  if (value->getType()->isAggregateType()) {
    const std::uint64_t size = module.getDataLayout().getTypeAllocSize(value->getType());
    if (size == 0 || llvm::isa<llvm::ConstantAggregateZero>(value))
      return builder.CreateMemSet(to.pointer, builder.getInt8(0), size, to.alignment,
                                  to.isVolatile);
    // The address of a local or a built-in variable is known only to the work-item.
    auto* constant = llvm::dyn_cast<llvm::Constant>(value);
    if (constant != nullptr && !constant->needsRelocation()) {
      return builder.CreateMemCpy(to.pointer, to.alignment, constantInMemory(module, constant),
                                  Align(), size, to.isVolatile);
    }
    auto* loaded = llvm::dyn_cast<llvm::LoadInst>(value);
    if (loaded != nullptr && isFresh(*loaded, *builder.GetInsertBlock())) {
      return builder.CreateMemMove(to.pointer, to.alignment, loaded->getPointerOperand(),
                                   loaded->getAlign(), size, to.isVolatile);
    }
    if (loaded != nullptr && loaded->isSimple() && size > kLargestValue) {
      llvm::AllocaInst* kept = operation.translation.allocate(value->getType());
      llvm::IRBuilder<>(loaded).CreateMemCpy(kept, kept->getAlign(), loaded->getPointerOperand(),
                                             loaded->getAlign(), size);
      return builder.CreateMemCpy(to.pointer, to.alignment, kept, kept->getAlign(), size,
                                  to.isVolatile);
    }
  }
  return builder.CreateAlignedStore(value, to.pointer, to.alignment, to.isVolatile);
}

Value* store(const Operation& operation) {
  Value* value = operation.value(1);
  std::size_t next = 2;
  return store(
      operation, value,
      accessTo(operation, 0, operation.translation.types.inMemory(value->getType()), next));
}

// One set of memory operands serves both pointers.
Value* copy(const Operation& operation, Type* type, Value* size, std::size_t operands) {
  std::size_t next = operands;
  const Access to = accessTo(operation, 0, type, next);
  if (next >= operation.size()) next = operands;
  const Access from = accessTo(operation, 1, type, next);
  return operation.builder.CreateMemCpy(to.pointer, to.alignment, from.pointer, from.alignment,
                                        size, to.isVolatile || from.isVolatile);
}

Value* copyObject(const Operation& operation) {
  Type* type = operation.pointee(operation.typeOf(0).opcode == spv::OpTypePointer ? 0 : 1);
  const std::uint64_t size = operation.translation.module.getDataLayout().getTypeAllocSize(type);
  return copy(operation, type, operation.builder.getInt64(size), 2);
}

Value* declare(const Operation& operation) {
  Translation& translation = operation.translation;
  operation.require(operation.literal(0) == spv::StorageClassFunction,
                    "a variable in a function must have the storage class Function");
  Type* type = typeInVariable(translation, operation.instruction);
  llvm::AllocaInst* variable = translation.allocate(type);
  variable->setAlignment(operation.alignmentFor(type));

  if (const Id initializer = initializerOf(operation.instruction)) {
    Value* value = translation.valueOf(initializer, operation.instruction);
    operation.require(translation.types.inMemory(value->getType()) == type,
                      "the initializer has the wrong type");
    store(operation, value, {variable, variable->getAlign(), false});
  }
  return variable;
}

}  // namespace

Value* translateAccess(const Operation& operation) {
  switch (operation.opcode) {
    case spv::OpVariable:
    case newer::OpUntypedVariableKHR: return declare(operation);
    case spv::OpLoad: return load(operation);
    case spv::OpStore: return store(operation);
    case spv::OpCopyMemory: return copyObject(operation);
    case spv::OpCopyMemorySized:
      return copy(operation, operation.builder.getInt8Ty(), operation.integer(2, 64), 3);
    default: return nullptr;
  }
}

}  // namespace heddle::compiler::spirv
