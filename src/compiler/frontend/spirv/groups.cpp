// The instructions of work-groups and sub-groups.
#include "compiler/frontend/spirv/families.h"

namespace heddle::compiler::spirv {
namespace {

using llvm::Twine;
using llvm::Type;
using llvm::Value;

// OpenCL C's functions take booleans and pointers as integers.
Value* asNumber(llvm::IRBuilder<>& builder, Value* value) {
  Type* type = value->getType();
  if (type->isPointerTy()) return builder.CreatePtrToInt(value, builder.getInt64Ty());
  return type->isIntOrIntVectorTy(1) ? builder.CreateZExt(value, type->getWithNewBitWidth(32))
                                     : value;
}

// Calls a function whose result has the type of its first argument, the operand `index`.
Value* callOn(const Operation& operation, const Twine& function, std::size_t index,
              llvm::ArrayRef<Argument> others = {}, bool isSigned = false) {
  llvm::IRBuilder<>& builder = operation.builder;
  Type* type = operation.resultType();
  Value* number = asNumber(builder, operation.value(index, type));
  llvm::SmallVector<Argument> arguments{{number, isSigned}};
  llvm::append_range(arguments, others);

  Value* result = operation.call(function, number->getType(), arguments);
  return type->isIntOrIntVectorTy(1) ? builder.CreateIsNotNull(result)
                                     : builder.CreateBitOrPointerCast(result, type);
}

Value* test(const Operation& operation, const Twine& function, llvm::ArrayRef<Argument> arguments) {
  return operation.builder.CreateIsNotNull(
      operation.call(function, operation.builder.getInt32Ty(), arguments));
}

struct Combination {
  const char* name;
  bool isSigned = false;
};

std::optional<Combination> combinationOf(unsigned opcode) {
  switch (opcode) {
    case spv::OpGroupIAdd:
    case spv::OpGroupFAdd:
    case spv::OpGroupNonUniformIAdd:
    case spv::OpGroupNonUniformFAdd: return {{"add"}};
    case spv::OpGroupIMulKHR:
    case spv::OpGroupFMulKHR:
    case spv::OpGroupNonUniformIMul:
    case spv::OpGroupNonUniformFMul: return {{"mul"}};
    case spv::OpGroupSMin:
    case spv::OpGroupNonUniformSMin: return {{"min", true}};
    case spv::OpGroupUMin:
    case spv::OpGroupFMin:
    case spv::OpGroupNonUniformUMin:
    case spv::OpGroupNonUniformFMin: return {{"min"}};
    case spv::OpGroupSMax:
    case spv::OpGroupNonUniformSMax: return {{"max", true}};
    case spv::OpGroupUMax:
    case spv::OpGroupFMax:
    case spv::OpGroupNonUniformUMax:
    case spv::OpGroupNonUniformFMax: return {{"max"}};
    case spv::OpGroupBitwiseAndKHR:
    case spv::OpGroupNonUniformBitwiseAnd: return {{"and"}};
    case spv::OpGroupBitwiseOrKHR:
    case spv::OpGroupNonUniformBitwiseOr: return {{"or"}};
    case spv::OpGroupBitwiseXorKHR:
    case spv::OpGroupNonUniformBitwiseXor: return {{"xor"}};
    case spv::OpGroupLogicalAndKHR:
    case spv::OpGroupNonUniformLogicalAnd: return {{"logical_and"}};
    case spv::OpGroupLogicalOrKHR:
    case spv::OpGroupNonUniformLogicalOr: return {{"logical_or"}};
    case spv::OpGroupLogicalXorKHR:
    case spv::OpGroupNonUniformLogicalXor: return {{"logical_xor"}};
    default: return std::nullopt;
  }
}

// Only the non-uniform functions of a sub-group have every combination.
Value* combine(const Operation& operation, Combination combination) {
  const auto [name, isSigned] = combination;
  const std::string group = groupPrefix(operation);
  if (operation.literal(1) == spv::GroupOperationClusteredReduce) {
    return callOn(operation, group + "clustered_reduce_" + name, 2, {operation.integer(3, 32)},
                  isSigned);
  }

  static constexpr std::array kForms{"reduce_", "scan_inclusive_", "scan_exclusive_"};
  operation.require(operation.literal(1) < kForms.size(), "OpenCL has no such group operation");
  const char* uniformity = operation.scope() == spv::ScopeSubgroup ? "non_uniform_" : "";
  return callOn(operation, group + uniformity + kForms[operation.literal(1)] + name, 2, {},
                isSigned);
}

Value* broadcast(const Operation& operation) {
  llvm::IRBuilder<>& builder = operation.builder;
  const std::string function = groupPrefix(operation) + "broadcast";
  Value* id = operation.value(2, Kind::Integers);
  Type* index = builder.getIntNTy(operation.scope() == spv::ScopeSubgroup ? 32 : 64);

  llvm::SmallVector<Argument> coordinates;
  const unsigned dimensions =
      operation.scope() == spv::ScopeSubgroup ? 1 : componentsOf(id->getType());
  for (unsigned dimension = 0; dimension < dimensions; ++dimension) {
    Value* coordinate =
        id->getType()->isVectorTy() ? builder.CreateExtractElement(id, dimension) : id;
    coordinates.push_back(builder.CreateZExtOrTrunc(coordinate, index));
  }
  return callOn(operation, function, 1, coordinates);
}

Value* allEqual(const Operation& operation) {
  llvm::IRBuilder<>& builder = operation.builder;
  Value* number = asNumber(builder, operation.value(1));
  Value* equal = operation.call(groupPrefix(operation) + "non_uniform_all_equal",
                                number->getType()->getWithNewType(builder.getInt32Ty()), {number});
  return reduce(builder, llvm::Instruction::And, builder.CreateIsNotNull(equal));
}

Value* readBallot(const Operation& operation, const char* name, std::size_t ballot) {
  llvm::IRBuilder<>& builder = operation.builder;
  Value* answer = operation.call(groupPrefix(operation) + "ballot_" + name, builder.getInt32Ty(),
                                 {operation.value(ballot)});
  return builder.CreateZExtOrTrunc(answer, operation.resultType(Kind::Integer));
}

Value* countBallot(const Operation& operation) {
  static constexpr std::array kForms{"bit_count", "inclusive_scan", "exclusive_scan"};
  operation.require(operation.literal(1) < kForms.size(), "OpenCL has no such group operation");
  return readBallot(operation, kForms[operation.literal(1)], 2);
}

// Those that follow a scope with a value and then integers.
Value* move(const Operation& operation, const char* name) {
  llvm::SmallVector<Argument> others;
  for (std::size_t index = 2; index < operation.size(); ++index) {
    others.push_back(operation.integer(index, 32));
  }
  return callOn(operation, groupPrefix(operation) + name, 1, others);
}

Value* shuffleTwo(const Operation& operation, const char* function) {
  Value* second = asNumber(operation.builder, operation.value(1, operation.resultType()));
  return callOn(operation, function, 0, {second, operation.integer(2, 32)});
}

Value* accessBlock(const Operation& operation, bool writes) {
  llvm::IRBuilder<>& builder = operation.builder;
  Type* type = writes ? operation.value(1)->getType() : operation.resultType();
  const auto [bits, suffix] = blockType(operation, type);
  const Argument block = Argument::pointer(operation.value(0), *bits->getScalarType());
  if (!writes)
    return builder.CreateBitCast(
        operation.call("intel_sub_group_block_read" + suffix, bits, {block}), type);
  return operation.call("intel_sub_group_block_write" + suffix, builder.getVoidTy(),
                        {block, builder.CreateBitCast(operation.value(1), bits)});
}

// Elements of any type move as lines of bytes. The stride applies to the side in global memory.
Value* copyAsynchronously(const Operation& operation, Value* elementSize, std::size_t count) {
  llvm::IRBuilder<>& builder = operation.builder;
  operation.require(operation.scope() == spv::ScopeWorkgroup, "the scope must be Workgroup");
  const Argument to = Argument::pointer(operation.value(1, Kind::Pointer), *builder.getVoidTy());
  const Argument from = Argument::pointer(operation.value(2), *builder.getVoidTy());
  Value* elements = operation.integer(count, 64);
  Value* stride = operation.integer(count + 1, 64);
  Value* event = operation.value(count + 2, builder.getInt64Ty());
  const bool gathers = operation.typeOf(1)[0] == spv::StorageClassWorkgroup;

  Value* zero = builder.getInt64(0);
  Value* one = builder.getInt64(1);
  Value* isDense = builder.CreateICmpEQ(stride, one);
  return operation.call(
      "async_work_group_copy_2D2D", event->getType(),
      {to, zero, from, zero, elementSize, builder.CreateSelect(isDense, elements, one),
       builder.CreateSelect(isDense, one, elements), gathers ? stride : one, gathers ? one : stride,
       Argument::handle(event, "ocl_event")});
}

Value* translateNonUniform(const Operation& operation) {
  const auto function = [&](const char* name) { return groupPrefix(operation) + name; };
  switch (operation.opcode) {
    case spv::OpGroupNonUniformElect: return test(operation, function("elect"), {});
    case spv::OpGroupNonUniformAll: return callOn(operation, function("non_uniform_all"), 1);
    case spv::OpGroupNonUniformAny: return callOn(operation, function("non_uniform_any"), 1);
    case spv::OpGroupNonUniformAllEqual: return allEqual(operation);
    case spv::OpGroupNonUniformBroadcast: return move(operation, "non_uniform_broadcast");
    case spv::OpGroupNonUniformBroadcastFirst: return move(operation, "broadcast_first");
    case spv::OpGroupNonUniformShuffle: return move(operation, "shuffle");
    case spv::OpGroupNonUniformShuffleXor: return move(operation, "shuffle_xor");
    case spv::OpGroupNonUniformShuffleUp: return move(operation, "shuffle_up");
    case spv::OpGroupNonUniformShuffleDown: return move(operation, "shuffle_down");
    case spv::OpGroupNonUniformRotateKHR:
      return move(operation, operation.size() > 3 ? "clustered_rotate" : "rotate");

    case spv::OpGroupNonUniformBallot:
      return operation.call(function("ballot"), operation.resultType(Kind::Vector),
                            {asNumber(operation.builder, operation.value(1))});
    case spv::OpGroupNonUniformInverseBallot:
      return test(operation, function("inverse_ballot"), {operation.value(1)});
    case spv::OpGroupNonUniformBallotBitExtract:
      return test(operation, function("ballot_bit_extract"),
                  {operation.value(1), operation.integer(2, 32)});
    case spv::OpGroupNonUniformBallotBitCount: return countBallot(operation);
    case spv::OpGroupNonUniformBallotFindLSB: return readBallot(operation, "find_lsb", 1);
    case spv::OpGroupNonUniformBallotFindMSB: return readBallot(operation, "find_msb", 1);
    default: return nullptr;
  }
}

}  // namespace

std::string groupPrefix(const Operation& operation) {
  if (operation.scope() == spv::ScopeWorkgroup) return "work_group_";
  operation.require(operation.scope() == spv::ScopeSubgroup,
                    "the scope must be Workgroup or Subgroup");
  return "sub_group_";
}

BlockType blockType(const Operation& operation, Type* type) {
  const unsigned bits = type->getScalarSizeInBits();
  operation.require(llvm::is_contained({8U, 16U, 32U, 64U}, bits), "a block holds numbers");
  const std::string element = bits == 8 ? "_uc" : bits == 16 ? "_us" : bits == 32 ? "_ui" : "_ul";
  return {type->getWithNewType(operation.builder.getIntNTy(bits)),
          element + (type->isVectorTy() ? std::to_string(componentsOf(type)) : "")};
}

Value* translateGroup(const Operation& operation) {
  llvm::IRBuilder<>& builder = operation.builder;
  if (const auto combination = combinationOf(operation.opcode))
    return combine(operation, *combination);

  switch (operation.opcode) {
    case spv::OpGroupAll: return callOn(operation, groupPrefix(operation) + "all", 1);
    case spv::OpGroupAny: return callOn(operation, groupPrefix(operation) + "any", 1);
    case spv::OpGroupBroadcast: return broadcast(operation);

    case spv::OpGroupAsyncCopy: {
      const llvm::DataLayout& layout = operation.translation.module.getDataLayout();
      return copyAsynchronously(operation,
                                builder.getInt64(layout.getTypeAllocSize(operation.pointee(1))), 3);
    }
    case newer::OpUntypedGroupAsyncCopyKHR:
      return copyAsynchronously(operation, operation.integer(3, 64), 4);
    case spv::OpGroupWaitEvents:
      return operation.call(
          "wait_group_events", builder.getVoidTy(),
          {operation.integer(1, 32), Argument::pointer(operation.value(2), *builder.getVoidTy())});

    case spv::OpSubgroupShuffleINTEL:
      return callOn(operation, "intel_sub_group_shuffle", 0, {operation.integer(1, 32)});
    case spv::OpSubgroupShuffleXorINTEL:
      return callOn(operation, "intel_sub_group_shuffle_xor", 0, {operation.integer(1, 32)});
    case spv::OpSubgroupShuffleDownINTEL:
      return shuffleTwo(operation, "intel_sub_group_shuffle_down");
    case spv::OpSubgroupShuffleUpINTEL: return shuffleTwo(operation, "intel_sub_group_shuffle_up");
    case spv::OpSubgroupBlockReadINTEL: return accessBlock(operation, false);
    case spv::OpSubgroupBlockWriteINTEL: return accessBlock(operation, true);
    default: return translateNonUniform(operation);
  }
}

}  // namespace heddle::compiler::spirv
