#include "compiler/cpu/item/queries.h"

#include <llvm/IR/InstIterator.h>

#include "compiler/cpu/item/launch_fields.h"
#include "compiler/support/address_space.h"
#include "compiler/support/primitives.h"
#include "protocol/cpu/launch_abi.h"

namespace heddle::compiler {
namespace {

using namespace llvm;
using protocol::Launch;

class QueryWriter {
 public:
  QueryWriter(Function& function, const WorkItem& item, unsigned subGroupSize)
      : function_(function),
        item_(item),
        subGroupSize_(subGroupSize),
        builder_(function.getContext()) {}

  void lower(CallInst& call) {
    const Primitive primitive = primitiveOf(call);
    if (primitive == Primitive::None || primitive >= Primitive::Barrier) return;

    builder_.SetInsertPoint(&call);
    call.replaceAllUsesWith(builder_.CreateZExt(valueOf(primitive, call), call.getType()));
    call.eraseFromParent();
  }

 private:
  Argument* parameter(unsigned index) const { return function_.getArg(index); }

  Value* valueOf(Primitive primitive, CallInst& call) {
    switch (primitive) {
      case Primitive::Dimensions: return parameter(kDimensions);
      case Primitive::GroupScratch: return parameter(kScratch);
      case Primitive::LocalLinearId: return localLinearId();
      case Primitive::LaneCount: return builder_.getInt32(subGroupSize_);
      case Primitive::LaneId: return builder_.CreateAnd(parameter(kSlot), subGroupSize_ - 1);
      case Primitive::AddressSpace: return addressSpaceOf(call.getArgOperand(0));
      case Primitive::HostCall: return callHost(call);
      default: break;
    }

    Value* dimension = call.getArgOperand(0);
    if (auto* constant = dyn_cast<ConstantInt>(dimension)) {
      return along(primitive, constant->getLimitedValue(2));
    }
    Value* result = along(primitive, 2);
    for (const unsigned candidate : {1, 0}) {
      Value* chosen = builder_.CreateICmpEQ(dimension, builder_.getInt32(candidate));
      result = builder_.CreateSelect(chosen, along(primitive, candidate), result);
    }
    return result;
  }

  Value* along(Primitive primitive, unsigned dimension) {
    switch (primitive) {
      case Primitive::GlobalId: return globalId(dimension);
      case Primitive::LocalId: return localId(dimension);
      case Primitive::LocalSize: return groupSize(kLocalSize, dimension);
      case Primitive::EnqueuedLocalSize: return groupSize(kEnqueuedSize, dimension);
      case Primitive::GroupId: return parameter(kGroupId + dimension);
      default: return launchSize(primitive, dimension);
    }
  }

  Value* launchSize(Primitive primitive, unsigned dimension) {
    const auto fixed = [&](std::uint64_t value) {
      return ConstantInt::get(parameter(kGlobalSize)->getType(), value);
    };
    const auto& size = item_.globalSize;
    if (primitive == Primitive::GlobalSize) {
      if (size) return fixed((*size)[dimension]);
      return parameter(kGlobalSize + dimension);
    }
    if (primitive == Primitive::GlobalOffset) {
      if (size) return fixed(0);
      return parameter(kGlobalOffset + dimension);
    }
    if (size && item_.groupSize) return fixed((*size)[dimension] / (*item_.groupSize)[dimension]);
    return parameter(kGroupCount + dimension);
  }

  Value* groupSize(Parameter first, unsigned dimension) {
    if (item_.groupSize) return builder_.getInt32((*item_.groupSize)[dimension]);
    return parameter(first + dimension);
  }

  Value* localId(unsigned dimension) {
    if (item_.positions != Positions::Linear) return parameter(kPosition + dimension);

    Value* rest = parameter(kPosition);
    for (unsigned faster = 0; faster < dimension; ++faster) {
      rest = builder_.CreateUDiv(rest, groupSize(kLocalSize, faster));
    }
    return dimension == 2 ? rest : builder_.CreateURem(rest, groupSize(kLocalSize, dimension));
  }

  Value* localLinearId() {
    if (item_.positions == Positions::Linear) return parameter(kPosition);

    Value* id = localId(2);
    for (const unsigned dimension : {1, 0}) {
      id = builder_.CreateMul(id, groupSize(kLocalSize, dimension), "", true, true);
      id = builder_.CreateAdd(id, localId(dimension), "", true, true);
    }
    return id;
  }

  Value* globalId(unsigned dimension) {
    if (item_.positions == Positions::Global) return parameter(kPosition + dimension);

    Value* origin = parameter(kOrigin + dimension);
    Type* type = origin->getType();
    // Written as a product, the group's first global id has an alignment that LLVM can see.
    if (item_.globalSize && item_.groupSize) {
      Value* size = ConstantInt::get(type, (*item_.groupSize)[dimension]);
      origin = builder_.CreateMul(parameter(kGroupId + dimension), size, "", true, true);
    }
    return builder_.CreateAdd(origin, builder_.CreateZExt(localId(dimension), type), "", true,
                              !item_.wideAddressing);
  }

  Value* addressSpaceOf(Value* address) {
    const auto isIn = [&](Parameter start, std::size_t sizeField) {
      Value* first = builder_.CreatePtrToInt(parameter(start), address->getType());
      Value* size = readField(builder_, address->getType(), parameter(kLaunch), sizeField);
      // The bound is inclusive, since a pointer may be one past the last variable, in the margin.
      return builder_.CreateICmpULE(builder_.CreateSub(address, first), size);
    };
    Value* isLocal = isIn(kScratch, offsetof(Launch, localMemorySize));
    Value* isPrivate = isIn(kSink, offsetof(Launch, privateMemorySize));
    Value* other = builder_.CreateSelect(isPrivate, builder_.getInt32(kPrivateSpace),
                                         builder_.getInt32(kGlobalSpace));
    return builder_.CreateSelect(isLocal, builder_.getInt32(kLocalSpace), other);
  }

  Value* callHost(CallInst& call) {
    SmallVector<Value*> arguments{parameter(kLaunch)};
    append_range(arguments, call.args());
    SmallVector<Type*> types{builder_.getPtrTy()};
    append_range(types, call.getFunctionType()->params());

    Value* host =
        readField(builder_, builder_.getPtrTy(), parameter(kLaunch), offsetof(Launch, hostCall));
    CallInst* result =
        builder_.CreateCall(FunctionType::get(call.getType(), types, false), host, arguments);
    result->setDoesNotThrow();
    return result;
  }

  Function& function_;
  const WorkItem& item_;
  unsigned subGroupSize_;
  IRBuilder<> builder_;
};

}  // namespace

void answerQueries(Function& function, const WorkItem& item, unsigned subGroupSize) {
  QueryWriter writer(function, item, subGroupSize);
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (auto* call = dyn_cast<CallInst>(&instruction)) writer.lower(*call);
  }
}

}  // namespace heddle::compiler
