#include "compiler/cpu/check/prepare.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/cpu/check/marks.h"
#include "compiler/support/address_space.h"
#include "compiler/support/mangling.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

constexpr StringLiteral kOwnMark = "heddle.own";
constexpr unsigned kLocalFence = 1;   // CLK_LOCAL_MEM_FENCE
constexpr unsigned kGlobalFence = 2;  // CLK_GLOBAL_MEM_FENCE

void mark(Instruction& instruction, StringRef name) {
  instruction.setMetadata(name, MDNode::get(instruction.getContext(), {}));
}

// Wraps an integer in llvm.expect, which LLVM does not see through and which addChecks removes.
void hide(Use& operand) {
  IRBuilder<> builder(cast<Instruction>(operand.getUser()));
  operand.set(builder.CreateIntrinsic(Intrinsic::expect, operand->getType(),
                                      {operand, Constant::getNullValue(operand->getType())}));
}

// LLVM would delete an access that it can prove to be out of bounds.
void hideIndices(GetElementPtrInst& address, bool alsoConstants) {
  auto step = gep_type_begin(address);
  std::uint64_t length = 1;
  for (Use& index : address.indices()) {
    const auto* constant = dyn_cast<ConstantInt>(index);
    const bool isSafe = constant && (!alsoConstants || constant->getValue().ult(length));
    if (!step.isStruct() && !isSafe && index->getType()->isIntegerTy()) hide(index);
    length = step.getIndexedType()->isArrayTy() ? step.getIndexedType()->getArrayNumElements() : 1;
    ++step;
  }
  address.setNoWrapFlags(GEPNoWrapFlags::none());
}

// Hides an access that runs past the end of its variable, such as `*(long*)&anInt`.
void hideOverlongAccess(Instruction& access) {
  const DataLayout& layout = access.getDataLayout();
  const auto room = roomInVariable(getLoadStorePointerOperand(&access), layout);
  if (!room || *room >= layout.getTypeStoreSize(getLoadStoreType(&access))) return;

  IRBuilder<> builder(&access);
  Value* zero = builder.getInt64(0);
  Use& pointer = access.getOperandUse(isa<StoreInst>(access) ? 1 : 0);
  pointer.set(builder.CreatePtrAdd(
      pointer, builder.CreateIntrinsic(Intrinsic::expect, zero->getType(), {zero, zero})));
}

// Clang assigns to a private `v.x` by loading v, changing it and storing it.
bool isForPartialWrite(const LoadInst& load) {
  if (!load.hasOneUse() || !isa<InsertElementInst, ShuffleVectorInst>(load.user_back())) {
    return false;
  }
  return any_of(load.user_back()->users(), [&](const User* user) {
    return isa<StoreInst>(user) && user->getOperand(1) == load.getPointerOperand();
  });
}

void checkDivision(Instruction& division) {
  IRBuilder<> builder(&division);
  Value* isZero = builder.CreateIsNull(division.getOperand(1));
  if (auto* type = dyn_cast<FixedVectorType>(isZero->getType())) {
    SmallVector<Value*> components;
    for (unsigned index = 0; index < type->getNumElements(); ++index) {
      components.push_back(builder.CreateExtractElement(isZero, index));
    }
    isZero = builder.CreateOr(components);
  }
  if (isZero == builder.getFalse()) return;

  builder.SetInsertPoint(SplitBlockAndInsertIfThen(builder.CreateFreeze(isZero), &division, false));
  builder.SetCurrentDebugLocation(division.getDebugLoc());
  callCheck(builder, protocol::kCheckDivision);
}

void checkImage(CallInst& call, StringRef symbol) {
  const bool hasSampler = symbol.contains("ocl_sampler");
  const unsigned atIndex = hasSampler ? 2 : 1;
  if (call.arg_size() <= atIndex || !call.getArgOperand(0)->getType()->isPointerTy()) return;
  Value* at = call.getArgOperand(atIndex);
  if (at->getType()->getScalarSizeInBits() != 32) return;

  IRBuilder<> builder(&call);
  const auto component = [&](unsigned index) {
    Value* value = at->getType()->isVectorTy() ? builder.CreateExtractElement(at, index) : at;
    return builder.CreateBitCast(value, builder.getInt32Ty());
  };
  const auto join = [&](Value* low, Value* high) {
    Type* word = builder.getInt64Ty();
    return builder.CreateOr(builder.CreateZExt(low, word),
                            builder.CreateShl(builder.CreateZExt(high, word), 32));
  };

  const unsigned dimensions = symbol.contains("image1d") ? 1 : symbol.contains("image2d") ? 2 : 3;
  std::array<Value*, 3> position{};
  for (unsigned axis = 0; axis < 3; ++axis) {
    position[axis] = axis < dimensions ? component(axis) : builder.getInt32(0);
  }
  // Every sampler clamps the layer index, so it is checked only without one.
  if (symbol.contains("_array") && !hasSampler) position[2] = component(dimensions);

  Value* sampler = hasSampler ? builder.CreateTrunc(call.getArgOperand(1), builder.getInt32Ty())
                              : builder.getInt32(0);
  if (at->getType()->isFPOrFPVectorTy()) {
    sampler = builder.CreateOr(sampler, protocol::kRealCoordinates);
  }
  CallInst* check = callCheck(builder, protocol::kCheckImage,
                              {builder.CreatePtrToInt(call.getArgOperand(0), builder.getInt64Ty()),
                               join(position[0], position[1]), join(position[2], sampler)});
  if (call.getType()->isVoidTy()) check->addFnAttr(Attribute::get(call.getContext(), kWriteMark));
}

// The barrier primitive takes no fence flags, so they are kept as attributes of the call.
void keepFenceFlags(CallInst& call) {
  const auto* flags = call.arg_empty() ? nullptr : dyn_cast<ConstantInt>(call.getArgOperand(0));
  Function* primitive = call.getModule()->getFunction("__heddle_barrier");
  if (flags == nullptr || primitive == nullptr) return;

  IRBuilder<> builder(&call);
  if (call.arg_size() > 1) builder.CreateFence(AtomicOrdering::AcquireRelease);
  CallInst* barrier = builder.CreateCall(primitive);
  for (auto [flag, name] :
       {std::pair(kLocalFence, kNoLocalFenceMark), std::pair(kGlobalFence, kNoGlobalFenceMark)}) {
    if ((flags->getZExtValue() & flag) == 0) {
      barrier->addFnAttr(Attribute::get(call.getContext(), name));
    }
  }
  call.eraseFromParent();
}

void prepareCall(CallInst& call) {
  const Function* callee = call.getCalledFunction();
  if (callee == nullptr || callee->hasFnAttribute(kOwnMark)) return;

  const std::string_view name = sourceName(callee->getName());
  if (name.starts_with("read_image") || name.starts_with("write_image")) {
    checkImage(call, callee->getName());
  } else if (name == "barrier" || name == "work_group_barrier") {
    keepFenceFlags(call);
  }
}

void prepareOwn(Instruction& instruction) {
  if (auto* address = dyn_cast<GetElementPtrInst>(&instruction)) {
    const bool isInside = roomInVariable(address, address->getDataLayout()).value_or(0) > 0;
    if (!isInside) hideIndices(*address, true);
  } else if (isa<LoadInst, StoreInst>(instruction)) {
    auto* load = dyn_cast<LoadInst>(&instruction);
    if (load && isForPartialWrite(*load)) mark(*load, kPartialWriteMark);
    hideOverlongAccess(instruction);
  } else if (instruction.isIntDivRem()) {
    checkDivision(instruction);
  } else if (auto* copy = dyn_cast<MemTransferInst>(&instruction)) {
    // LLVM would split it into reads of members, each of which would then have to be initialized.
    if (copy->getSourceAddressSpace() != kPrivateSpace) hide(copy->getLengthUse());
  } else if (auto* call = dyn_cast<CallInst>(&instruction)) {
    prepareCall(*call);
  }
}

void prepareLibrary(Instruction& instruction) {
  if (isa<LoadInst, IntToPtrInst>(instruction) && instruction.getType()->isPointerTy()) {
    mark(instruction, kTrustedMark);
  }
  auto* address = dyn_cast<GetElementPtrInst>(&instruction);
  if (address && isa<Argument>(address->getPointerOperand()->stripPointerCasts())) {
    hideIndices(*address, false);
  }
}

}  // namespace

void markOwnCode(Module& program) {
  SmallVector<Constant*> variables;
  for (GlobalVariable& variable : program.globals()) {
    // Clang names a variable that is declared in a function "function.variable".
    const StringRef symbol = variable.getName().rtrim("0123456789").ends_with(".")
                                 ? variable.getName().rsplit('.').first
                                 : variable.getName();
    // In C++ it is mangled.
    const std::string readable = demangle(symbol);
    MDString* name =
        MDString::get(program.getContext(), readable.substr(readable.find_last_of(".:") + 1));
    variable.setMetadata(kSourceNameMark, MDNode::get(program.getContext(), name));
    variables.push_back(&variable);
  }
  convertUsersOfConstantsToInstructions(variables);

  for (Function& function : program) {
    if (!function.isDeclaration()) function.addFnAttr(kOwnMark);
  }
}

void prepareChecks(Module& program) {
  for (Function& function : program) {
    function.addFnAttr(Attribute::NullPointerIsValid);
    // This keeps LLVM from adding loads that the program would not have made.
    function.addFnAttr(Attribute::SanitizeThread);
    for (Instruction* instruction : to_vector(make_pointer_range(instructions(function)))) {
      if (isa<LoadInst, MemTransferInst>(instruction)) mark(*instruction, kOriginalMark);
      function.hasFnAttribute(kOwnMark) ? prepareOwn(*instruction) : prepareLibrary(*instruction);
    }
  }
}

}  // namespace heddle::compiler
