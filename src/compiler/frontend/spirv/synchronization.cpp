// Atomics, barriers and the clock. Scopes and semantics need not be constants, and are not in SYCL
// that was built with -O0, so they are mapped by selects.
#include "compiler/frontend/spirv/families.h"

namespace heddle::compiler::spirv {
namespace {

using llvm::Type;
using llvm::Value;

// OpenCL C's enumerations.
enum Order : std::uint8_t { kRelaxed, kAcquire = 2, kRelease, kAcquireRelease, kSequential };
enum Scope : std::uint8_t { kWorkItem, kWorkGroup, kDevice, kAllDevices, kSubGroup };
enum Fence : std::uint8_t { kLocalFence = 1, kGlobalFence = 2, kImageFence = 4 };

Value* hasBits(llvm::IRBuilder<>& builder, Value* semantics, unsigned mask) {
  return builder.CreateIsNotNull(builder.CreateAnd(semantics, mask));
}

Value* order(const Operation& operation, std::size_t index) {
  llvm::IRBuilder<>& builder = operation.builder;
  Value* semantics = operation.integer(index, 32);
  Value* result = builder.getInt32(kRelaxed);
  for (const auto& [mask, order] :
       {std::pair{spv::MemorySemanticsAcquireMask, kAcquire},
        {spv::MemorySemanticsReleaseMask, kRelease},
        {spv::MemorySemanticsAcquireReleaseMask, kAcquireRelease},
        {spv::MemorySemanticsSequentiallyConsistentMask, kSequential}}) {
    result =
        builder.CreateSelect(hasBits(builder, semantics, mask), builder.getInt32(order), result);
  }
  return result;
}

Value* fences(const Operation& operation, std::size_t index) {
  llvm::IRBuilder<>& builder = operation.builder;
  Value* semantics = operation.integer(index, 32);
  Value* result = builder.getInt32(0);
  for (const auto& [mask, fence] : {std::pair{spv::MemorySemanticsWorkgroupMemoryMask, kLocalFence},
                                    {spv::MemorySemanticsCrossWorkgroupMemoryMask, kGlobalFence},
                                    {spv::MemorySemanticsImageMemoryMask, kImageFence}}) {
    result = builder.CreateSelect(hasBits(builder, semantics, mask),
                                  builder.CreateOr(result, fence), result);
  }
  return result;
}

Value* scope(const Operation& operation, std::size_t index) {
  llvm::IRBuilder<>& builder = operation.builder;
  Value* given = operation.integer(index, 32);
  Value* result = builder.getInt32(kAllDevices);
  for (const auto& [spirv, scope] : {std::pair{spv::ScopeDevice, kDevice},
                                     {spv::ScopeWorkgroup, kWorkGroup},
                                     {spv::ScopeSubgroup, kSubGroup},
                                     {spv::ScopeInvocation, kWorkItem}}) {
    result = builder.CreateSelect(builder.CreateICmpEQ(given, builder.getInt32(spirv)),
                                  builder.getInt32(scope), result);
  }
  return result;
}

// All atomic instructions start with a pointer, a scope and semantics.
Value* callAtomic(const Operation& operation, const char* name, Type* result, Type* stored,
                  Value* operand = nullptr, bool isSigned = false) {
  llvm::SmallVector<Argument> arguments{Argument::pointer(operation.value(0), *stored, isSigned)};
  if (operand != nullptr) arguments.emplace_back(operand, isSigned);
  arguments.push_back(order(operation, 2));
  arguments.push_back(scope(operation, 1));
  return operation.call(llvm::Twine("atomic_") + name + "_explicit", result, arguments);
}

Value* update(const Operation& operation, const char* name, bool isSigned = false) {
  Type* type = operation.resultType();
  return callAtomic(operation, name, type, type, operation.value(3, type), isSigned);
}

Value* count(const Operation& operation, const char* name) {
  Type* type = operation.resultType(Kind::Integer);
  return callAtomic(operation, name, type, type, llvm::ConstantInt::get(type, 1));
}

// SPIR-V returns the value that was found. OpenCL C leaves it in place of the expected one.
Value* compareExchange(const Operation& operation) {
  llvm::IRBuilder<>& builder = operation.builder;
  Type* type = operation.resultType();
  operation.require(type->isIntegerTy() || type->isFloatingPointTy(),
                    "the result must be a number");
  Value* expected = operation.translation.allocate(type);
  builder.CreateStore(operation.value(5, type), expected);
  operation.call(
      "atomic_compare_exchange_strong_explicit", builder.getInt1Ty(),
      {Argument::pointer(operation.value(0), *type), Argument::pointer(expected, *type),
       operation.value(4, type), order(operation, 2), order(operation, 3), scope(operation, 1)});
  return builder.CreateLoad(type, expected);
}

// Makes a fence of a barrier that has at least the order `least`, and that other groups may notice.
Value* fenceForOtherGroups(const Operation& barrier, Order least) {
  llvm::IRBuilder<>& builder = barrier.builder;
  Value* reach = scope(barrier, 1);
  Value* needsFence = builder.CreateAnd(
      builder.CreateICmpUGE(order(barrier, 2), builder.getInt32(least)),
      builder.CreateOr(builder.CreateICmpEQ(reach, builder.getInt32(kDevice)),
                       builder.CreateICmpEQ(reach, builder.getInt32(kAllDevices))));
  if (needsFence == builder.getFalse()) return needsFence;
  Value* strength = builder.CreateSelect(needsFence, order(barrier, 2), builder.getInt32(kRelaxed));
  return barrier.call("atomic_work_item_fence", builder.getVoidTy(),
                      {fences(barrier, 2), strength, reach});
}

Value* readClock(const Operation& operation) {
  llvm::IRBuilder<>& builder = operation.builder;
  Type* type = operation.resultType(Kind::Integers);
  operation.require(type->getPrimitiveSizeInBits() == 64, "the result must have 64 bits");
  const std::string clock =
      operation.scope() == spv::ScopeDevice ? "device_" : groupPrefix(operation);
  return builder.CreateBitCast(
      operation.call("clock_read_" + clock.substr(0, clock.size() - 1), builder.getInt64Ty()),
      type);
}

}  // namespace

Value* translateSynchronization(const Operation& operation) {
  llvm::IRBuilder<>& builder = operation.builder;
  Type* none = builder.getVoidTy();
  switch (operation.opcode) {
    case spv::OpAtomicLoad:
      return callAtomic(operation, "load", operation.resultType(), operation.resultType());
    case spv::OpAtomicStore:
      return callAtomic(operation, "store", none, operation.value(3)->getType(),
                        operation.value(3));
    case spv::OpAtomicExchange: return update(operation, "exchange");
    case spv::OpAtomicCompareExchange:
    case spv::OpAtomicCompareExchangeWeak: return compareExchange(operation);
    case spv::OpAtomicIIncrement: return count(operation, "fetch_add");
    case spv::OpAtomicIDecrement: return count(operation, "fetch_sub");
    case spv::OpAtomicIAdd:
    case spv::OpAtomicFAddEXT: return update(operation, "fetch_add");
    case spv::OpAtomicISub: return update(operation, "fetch_sub");
    case spv::OpAtomicSMin: return update(operation, "fetch_min", true);
    case spv::OpAtomicUMin:
    case spv::OpAtomicFMinEXT: return update(operation, "fetch_min");
    case spv::OpAtomicSMax: return update(operation, "fetch_max", true);
    case spv::OpAtomicUMax:
    case spv::OpAtomicFMaxEXT: return update(operation, "fetch_max");
    case spv::OpAtomicAnd: return update(operation, "fetch_and");
    case spv::OpAtomicOr: return update(operation, "fetch_or");
    case spv::OpAtomicXor: return update(operation, "fetch_xor");
    case spv::OpAtomicFlagTestAndSet:
      return callAtomic(operation, "flag_test_and_set", builder.getInt1Ty(), builder.getInt32Ty());
    case spv::OpAtomicFlagClear:
      return callAtomic(operation, "flag_clear", none, builder.getInt32Ty());

    // The wait that follows is a whole barrier.
    case spv::OpControlBarrierArriveINTEL: return fenceForOtherGroups(operation, kRelease);
    case spv::OpControlBarrier:
    case spv::OpControlBarrierWaitINTEL:
      // OpenCL C's barrier only acquires and releases.
      fenceForOtherGroups(operation, kSequential);
      return operation.call(groupPrefix(operation) + "barrier", none,
                            {fences(operation, 2), scope(operation, 1)});
    case spv::OpMemoryBarrier:
      return operation.call("atomic_work_item_fence", none,
                            {fences(operation, 1), order(operation, 1), scope(operation, 0)});
    case spv::OpReadClockKHR: return readClock(operation);
    default: return nullptr;
  }
}

}  // namespace heddle::compiler::spirv
