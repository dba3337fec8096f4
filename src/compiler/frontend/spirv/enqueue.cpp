// Device-side enqueue and its events.
#include "compiler/frontend/spirv/families.h"
#include "compiler/frontend/spirv/functions.h"
#include "compiler/support/address_space.h"

namespace heddle::compiler::spirv {
namespace {

using llvm::Function;
using llvm::Type;
using llvm::Value;

// The library expects a block literal, which starts with its size and alignment. SPIR-V's parameter
// may be any bytes, so it is copied to this offset in a new literal.
constexpr unsigned kParameterOffset = 128;
constexpr std::uint64_t kMaxParameterSize = 1 << 20;

llvm::StructType* rangeType(llvm::IRBuilder<>& builder) {
  Type* sizes = llvm::ArrayType::get(builder.getInt64Ty(), 3);
  return llvm::StructType::get(builder.getInt32Ty(), sizes, sizes, sizes);
}

// Each of the operands is a size, or an array with one for each dimension.
Value* makeRange(const Operation& operation, Value* global, Value* local, Value* offset) {
  llvm::IRBuilder<>& builder = operation.builder;
  Type* type = global->getType();
  const std::uint64_t dimensions = type->isArrayTy() ? type->getArrayNumElements() : 1;
  operation.require(
      dimensions <= 3 && (type->isArrayTy() ? type->getArrayElementType() : type)->isIntegerTy(),
      "a size is an integer, or an array of two or three");

  Value* range = llvm::Constant::getNullValue(rangeType(builder));
  range = builder.CreateInsertValue(range, builder.getInt32(dimensions), 0);
  for (const auto& [member, sizes] : {std::pair{1U, offset}, {2U, global}, {3U, local}}) {
    for (unsigned dimension = 0; dimension < dimensions; ++dimension) {
      Value* size = type->isArrayTy() ? builder.CreateExtractValue(sizes, dimension) : sizes;
      range = builder.CreateInsertValue(
          range, builder.CreateZExtOrTrunc(size, builder.getInt64Ty()), {member, dimension});
    }
  }
  return range;
}

Value* inMemory(const Operation& operation, Value* value) {
  Value* variable = operation.translation.allocate(value->getType());
  operation.builder.CreateStore(value, variable);
  return variable;
}

// The specification passes a range by value, and Khronos's translator by a pointer.
Value* rangeAt(const Operation& operation, std::size_t index) {
  llvm::IRBuilder<>& builder = operation.builder;
  if (!operation.value(index)->getType()->isPointerTy())
    return inMemory(operation, operation.value(index, rangeType(builder)));
  return builder.CreateAddrSpaceCast(operation.value(index), builder.getPtrTy());
}

// Returns the kernel that calls the function in the operand `index`. Its name is like those of
// Clang's blocks, which the linker keeps apart.
Value* blockKernel(const Operation& operation, std::size_t index) {
  Translation& translation = operation.translation;
  Function& invoke = translation.functionOf(operation.literal(index), operation.instruction);
  const std::string name = "__spirv_block_invoke_" + std::to_string(operation.literal(index));
  if (Function* known = translation.module.getFunction(name)) return operation.generic(known);

  llvm::SmallVector<Type*> parameters(invoke.getFunctionType()->params());
  const auto isLocal = [&](Type* type) { return type == operation.builder.getPtrTy(kLocalSpace); };
  operation.require(!parameters.empty() && parameters.front()->isPointerTy() &&
                        llvm::all_of(llvm::drop_begin(parameters), isLocal),
                    "the function must take a pointer, and then only Workgroup pointers");
  parameters.front() = operation.builder.getPtrTy(kGenericSpace);
  Function* kernel =
      Function::Create(llvm::FunctionType::get(operation.builder.getVoidTy(), parameters, false),
                       llvm::GlobalValue::InternalLinkage, name, translation.module);
  setConventions(*kernel);
  kernel->setCallingConv(llvm::CallingConv::SPIR_KERNEL);

  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(kernel->getContext(), "", kernel));
  llvm::SmallVector<Value*> arguments(llvm::make_pointer_range(kernel->args()));
  arguments.front() = builder.CreateAddrSpaceCast(
      builder.CreateConstInBoundsGEP1_32(builder.getInt8Ty(), arguments.front(), kParameterOffset),
      invoke.getArg(0)->getType());
  builder.CreateCall(&invoke, arguments)->setCallingConv(invoke.getCallingConv());
  builder.CreateRetVoid();
  return operation.generic(kernel);
}

Value* blockLiteral(const Operation& operation, std::size_t parameter) {
  llvm::IRBuilder<>& builder = operation.builder;
  const std::uint64_t size = operation.number(parameter + 1);
  operation.require(size <= kMaxParameterSize, "the parameter is larger than the limit of 1 MiB");
  operation.require(operation.number(parameter + 2) <= kParameterOffset,
                    "the parameter is aligned beyond the limit of 128 bytes");
  llvm::AllocaInst* literal = operation.translation.allocate(
      llvm::ArrayType::get(builder.getInt8Ty(), kParameterOffset + size));
  const auto at = [&](unsigned offset) {
    return builder.CreateConstInBoundsGEP1_32(builder.getInt8Ty(), literal, offset);
  };

  literal->setAlignment(llvm::Align(kParameterOffset));
  builder.CreateStore(builder.getInt32(kParameterOffset + size), at(0));
  builder.CreateStore(builder.getInt32(kParameterOffset), at(4));
  builder.CreateMemCpy(at(kParameterOffset), llvm::Align(),
                       operation.value(parameter, Kind::Pointer), llvm::Align(), size);
  return operation.generic(literal);
}

// The specification passes each size as an integer, and Khronos's translator by a pointer.
Value* localSizes(const Operation& operation, std::size_t first) {
  llvm::IRBuilder<>& builder = operation.builder;
  Value* sizes = llvm::Constant::getNullValue(
      llvm::ArrayType::get(builder.getInt64Ty(), operation.size() - first));
  for (std::size_t index = first; index < operation.size(); ++index) {
    Value* given = operation.value(index);
    Value* size = given->getType()->isPointerTy() ? builder.CreateLoad(builder.getInt64Ty(), given)
                                                  : operation.integer(index, 64);
    sizes = builder.CreateInsertValue(sizes, size, index - first);
  }
  return inMemory(operation, sizes);
}

Value* enqueueKernel(const Operation& operation) {
  constexpr std::size_t kFirstLocalSize = 10;
  llvm::IRBuilder<>& builder = operation.builder;
  operation.require(operation.size() >= kFirstLocalSize, "it has too few operands");
  return operation.callSymbol(
      "__enqueue_kernel_events_varargs", builder.getInt32Ty(),
      {operation.value(0, builder.getInt64Ty()), operation.integer(1, 32), rangeAt(operation, 2),
       operation.integer(3, 32), operation.generic(operation.value(4, Kind::Pointer)),
       operation.generic(operation.value(5, Kind::Pointer)), blockKernel(operation, 6),
       blockLiteral(operation, 7), builder.getInt32(operation.size() - kFirstLocalSize),
       localSizes(operation, kFirstLocalSize)});
}

// The answer does not depend on the block's parameter.
Value* askAboutBlock(const Operation& operation, const char* question, std::size_t invoke,
                     Value* range = nullptr) {
  llvm::SmallVector<Value*> arguments;
  if (range != nullptr) arguments.push_back(range);
  arguments.push_back(blockKernel(operation, invoke));
  arguments.push_back(llvm::Constant::getNullValue(arguments.back()->getType()));
  return operation.callSymbol(llvm::Twine("__get_kernel_") + question + "_impl",
                              operation.builder.getInt32Ty(), arguments);
}

Value* askAboutLargestGroup(const Operation& operation, const char* question, std::size_t invoke) {
  Value* size = askAboutBlock(operation, "work_group_size", invoke);
  Value* range = makeRange(operation, size, size, operation.builder.getInt32(0));
  return askAboutBlock(operation, question, invoke, inMemory(operation, range));
}

// It is 0 if no group can have that many.
Value* localSizeForSubGroups(const Operation& operation) {
  llvm::IRBuilder<>& builder = operation.builder;
  Value* count = operation.integer(0, 32);
  Value* most = askAboutLargestGroup(operation, "sub_group_count_for_ndrange", 1);
  Value* size = askAboutLargestGroup(operation, "max_sub_group_size_for_ndrange", 1);
  Value* fits = builder.CreateICmpULE(count, most);
  return builder.CreateSelect(fits, builder.CreateMul(count, size), builder.getInt32(0));
}

Argument event(const Operation& operation) {
  return Argument::handle(operation.value(0, operation.builder.getInt64Ty()), "ocl_clkevent");
}

Argument events(const Operation& operation, std::size_t index) {
  return Argument::pointerToHandle(operation.value(index), "ocl_clkevent");
}

}  // namespace

Value* translateEnqueue(const Operation& operation) {
  llvm::IRBuilder<>& builder = operation.builder;
  Type* handle = builder.getInt64Ty();
  Type* none = builder.getVoidTy();
  switch (operation.opcode) {
    case spv::OpGetDefaultQueue: return operation.call("get_default_queue", handle);
    case spv::OpBuildNDRange: {
      Value* global = operation.value(0);
      Value* local = operation.value(1, global->getType());
      return makeRange(operation, global, local, operation.value(2, global->getType()));
    }
    case spv::OpEnqueueKernel: return enqueueKernel(operation);
    case spv::OpEnqueueMarker:
      return operation.call("enqueue_marker", builder.getInt32Ty(),
                            {Argument::handle(operation.value(0, handle), "ocl_queue"),
                             operation.integer(1, 32), events(operation, 2), events(operation, 3)});

    case spv::OpGetKernelWorkGroupSize: return askAboutBlock(operation, "work_group_size", 0);
    case spv::OpGetKernelPreferredWorkGroupSizeMultiple:
      return askAboutBlock(operation, "preferred_work_group_size_multiple", 0);
    case spv::OpGetKernelNDrangeSubGroupCount:
      return askAboutBlock(operation, "sub_group_count_for_ndrange", 1, rangeAt(operation, 0));
    case spv::OpGetKernelNDrangeMaxSubGroupSize:
      return askAboutBlock(operation, "max_sub_group_size_for_ndrange", 1, rangeAt(operation, 0));
    case spv::OpGetKernelMaxNumSubgroups:
      return askAboutLargestGroup(operation, "sub_group_count_for_ndrange", 0);
    case spv::OpGetKernelLocalSizeForSubgroupCount: return localSizeForSubGroups(operation);

    case spv::OpCreateUserEvent: return operation.call("create_user_event", handle);
    case spv::OpRetainEvent: return operation.call("retain_event", none, {event(operation)});
    case spv::OpReleaseEvent: return operation.call("release_event", none, {event(operation)});
    case spv::OpIsValidEvent:
      return operation.call("is_valid_event", builder.getInt1Ty(), {event(operation)});
    case spv::OpSetUserEventStatus:
      return operation.call("set_user_event_status", none,
                            {event(operation), operation.integer(1, 32)});
    case spv::OpCaptureEventProfilingInfo:
      return operation.call("capture_event_profiling_info", none,
                            {event(operation), operation.integer(1, 32),
                             Argument::pointer(operation.value(2), *none)});
    default: return nullptr;
  }
}

}  // namespace heddle::compiler::spirv
