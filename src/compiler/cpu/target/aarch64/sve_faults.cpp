#include "compiler/cpu/target/aarch64/sve_faults.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/cpu/target/aarch64/instructions.h"

namespace heddle::compiler::aarch64 {
namespace {

using namespace llvm;

// LLVM merges a zero extension into the narrowing before it as if both were NEON's, and then finds
// no instruction. Empty assembly keeps the two apart.
void separate(Instruction& extension) {
  Value* narrow = extension.getOperand(0);
  Type* type = narrow->getType();
  if (!type->isVectorTy() || type->getPrimitiveSizeInBits() != kNeonBits / 2 ||
      type->getScalarSizeInBits() < 8 || isa<LoadInst>(narrow))
    return;
  InlineAsm* nothing = InlineAsm::get(FunctionType::get(type, {type}, false), "", "=w,0", false);
  extension.setOperand(0, IRBuilder<>(&extension).CreateCall(nothing, {narrow}));
}

// LLVM loses terms of a partial reduction whose vectors do not fill their registers.
void expand(IntrinsicInst& reduction) {
  IRBuilder<> builder(&reduction);
  Value* sum = reduction.getArgOperand(0);
  Value* terms = reduction.getArgOperand(1);
  const auto lengthOf = [](Value* vector) {
    return cast<FixedVectorType>(vector->getType())->getNumElements();
  };
  for (unsigned first = 0; first < lengthOf(terms); first += lengthOf(sum)) {
    Value* part = builder.CreateShuffleVector(terms, createSequentialMask(first, lengthOf(sum), 0));
    sum = sum->getType()->isFPOrFPVectorTy() ? builder.CreateFAdd(sum, part)
                                             : builder.CreateAdd(sum, part);
  }
  reduction.replaceAllUsesWith(sum);
  reduction.eraseFromParent();
}

}  // namespace

void avoidSveFaults(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    auto* call = dyn_cast<IntrinsicInst>(&instruction);
    // A conversion to a wider float begins with a zero extension.
    if (isa<ZExtInst, UIToFPInst>(instruction)) {
      separate(instruction);
    } else if (call != nullptr && is_contained({Intrinsic::vector_partial_reduce_add,
                                                Intrinsic::vector_partial_reduce_fadd},
                                               call->getIntrinsicID())) {
      expand(*call);
    }
  }
}

}  // namespace heddle::compiler::aarch64
