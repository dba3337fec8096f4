#include "compiler/nvptx/queries.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/MDBuilder.h>

#include "compiler/support/address_space.h"
#include "compiler/support/primitives.h"
#include "protocol/kernel_abi.h"
#include "protocol/nvptx_abi.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

constexpr std::array kThreadId{Intrinsic::nvvm_read_ptx_sreg_tid_x,
                               Intrinsic::nvvm_read_ptx_sreg_tid_y,
                               Intrinsic::nvvm_read_ptx_sreg_tid_z};
constexpr std::array kBlockId{Intrinsic::nvvm_read_ptx_sreg_ctaid_x,
                              Intrinsic::nvvm_read_ptx_sreg_ctaid_y,
                              Intrinsic::nvvm_read_ptx_sreg_ctaid_z};
constexpr std::array kBlockSize{Intrinsic::nvvm_read_ptx_sreg_ntid_x,
                                Intrinsic::nvvm_read_ptx_sreg_ntid_y,
                                Intrinsic::nvvm_read_ptx_sreg_ntid_z};

class GridReader {
 public:
  GridReader(Instruction& place, const GridFacts& facts)
      : builder_(&place), facts_(facts), index_(builder_.getIntNTy(facts.isNarrow ? 32 : 64)) {}

  // Returns null unless the call is a query.
  Value* answer(Instruction& call) {
    const auto constant = [&] { return cast<ConstantInt>(call.getOperand(0))->getZExtValue(); };
    switch (primitiveOf(call)) {
      case Primitive::Dimensions:
        return field(offsetof(HeddleGrid, dimensions), builder_.getInt32Ty());
      case Primitive::GlobalId: return globalId(constant());
      case Primitive::GlobalSize: return globalSize(constant());
      case Primitive::GlobalOffset: return globalOffset(constant());
      case Primitive::GroupId: return groupId(constant());
      case Primitive::GroupCount: return groupCount(constant());
      case Primitive::LocalId: return localId(constant());
      case Primitive::LocalSize: return localSize(constant());
      case Primitive::EnqueuedLocalSize: return enqueuedSize(constant());
      case Primitive::LocalLinearId:
        return multiplyAdd(multiplyAdd(localId(2), localSize(1), localId(1)), localSize(0),
                           localId(0));
      case Primitive::LaneId:
        return builder_.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_laneid, {});
      case Primitive::LaneCount: return builder_.getInt32(kHeddleWarpSize);
      case Primitive::GroupScratch: return facts_.localMemory;
      case Primitive::GridWord: return field(constant(), builder_.getInt64Ty());
      case Primitive::AddressSpace: return addressSpaceOf(call.getOperand(0));
      default: return nullptr;
    }
  }

  Value* isWithinRange() {
    Value* result = builder_.getTrue();
    for (unsigned dimension = 0; dimension < 3; ++dimension) {
      Value* index = builder_.CreateSub(globalId(dimension), globalOffset(dimension));
      result = builder_.CreateAnd(builder_.CreateICmpULT(index, globalSize(dimension)), result);
    }
    return result;
  }

 private:
  Value* field(std::size_t offset, Type* type) {
    return builder_.CreateLoad(
        type, builder_.CreateInBoundsPtrAdd(facts_.grid, builder_.getInt64(offset)));
  }

  // Reads an element of one of the grid's arrays of words.
  Value* element(std::size_t array, unsigned dimension) {
    auto* load = cast<LoadInst>(field(array + (dimension * sizeof(std::uint64_t)), index_));
    if (facts_.isNarrow) {
      load->setMetadata(LLVMContext::MD_range,
                        MDBuilder(load->getContext())
                            .createRange(APInt(32, 0), APInt(32, protocol::kNarrowLimit)));
    }
    return load;
  }

  Value* number(std::uint64_t value) { return ConstantInt::get(index_, value); }

  Value* multiplyAdd(Value* factor, Value* otherFactor, Value* addend) {
    const auto widen = [&](Value* value) { return builder_.CreateZExt(value, addend->getType()); };
    Value* product =
        builder_.CreateMul(widen(factor), widen(otherFactor), "", true, facts_.isNarrow);
    return builder_.CreateAdd(product, addend, "", facts_.isNarrow, facts_.isNarrow);
  }

  Value* blockId(unsigned dimension) {
    return builder_.CreateIntrinsic(kBlockId.at(dimension), {});
  }

  Value* localId(unsigned dimension) {
    if (facts_.groupSize && facts_.groupSize->at(dimension) == 1) return builder_.getInt32(0);
    return builder_.CreateIntrinsic(kThreadId.at(dimension), {});
  }

  Value* localSize(unsigned dimension) {
    if (facts_.groupSize) return builder_.getInt32(facts_.groupSize->at(dimension));
    return builder_.CreateIntrinsic(kBlockSize.at(dimension), {});
  }

  Value* enqueuedSize(unsigned dimension) {
    if (facts_.groupSize) return localSize(dimension);
    return field(offsetof(HeddleGrid, enqueuedSize) + (dimension * sizeof(std::uint32_t)),
                 builder_.getInt32Ty());
  }

  Value* globalId(unsigned dimension) {
    if (facts_.globalSize && facts_.globalSize->at(dimension) == 1 && dimension != 0)
      return number(0);
    Value* first = builder_.CreateAdd(element(offsetof(HeddleGrid, firstId), dimension),
                                      builder_.CreateZExt(localId(dimension), index_), "",
                                      facts_.isNarrow, facts_.isNarrow);
    return multiplyAdd(blockId(dimension), localSize(dimension), first);
  }

  Value* groupId(unsigned dimension) {
    return multiplyAdd(blockId(dimension), builder_.getInt32(1),
                       element(offsetof(HeddleGrid, firstGroup), dimension));
  }

  Value* globalSize(unsigned dimension) {
    if (facts_.globalSize) return number(facts_.globalSize->at(dimension));
    return element(offsetof(HeddleGrid, globalSize), dimension);
  }

  Value* globalOffset(unsigned dimension) {
    return facts_.globalSize ? number(0) : element(offsetof(HeddleGrid, globalOffset), dimension);
  }

  Value* groupCount(unsigned dimension) {
    if (facts_.globalSize && facts_.groupSize)
      return number(facts_.globalSize->at(dimension) / facts_.groupSize->at(dimension));
    return element(offsetof(HeddleGrid, groupCount), dimension);
  }

  Value* addressSpaceOf(Value* address) {
    Value* pointer = builder_.CreateIntToPtr(address, builder_.getPtrTy());
    Value* isPrivate = builder_.CreateIntrinsic(Intrinsic::nvvm_isspacep_local, {pointer});
    Value* isLocal = builder_.CreateIntrinsic(Intrinsic::nvvm_isspacep_shared, {pointer});
    return builder_.CreateSelect(isPrivate, builder_.getInt32(kPrivateSpace),
                                 builder_.CreateSelect(isLocal, builder_.getInt32(kLocalSpace),
                                                       builder_.getInt32(kGlobalSpace)));
  }

  IRBuilder<> builder_;
  const GridFacts& facts_;
  IntegerType* index_;
};

}  // namespace

void answerQueries(Function& entry, const GridFacts& facts) {
  for (Instruction& call : make_early_inc_range(instructions(entry))) {
    if (primitiveOf(call) == Primitive::None) continue;
    Value* answer = GridReader(call, facts).answer(call);
    if (answer == nullptr) continue;
    if (answer->getType()->isIntegerTy())
      answer = IRBuilder<>(&call).CreateZExt(answer, call.getType());
    call.replaceAllUsesWith(answer);
    call.eraseFromParent();
  }
}

Value* isWithinRange(Instruction& place, const GridFacts& facts) {
  return GridReader(place, facts).isWithinRange();
}

}  // namespace heddle::compiler
