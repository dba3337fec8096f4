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
void separate(CastInst& extension) {
  constexpr unsigned kHalfRegister = kNeonBits / 2;
  Value* narrow = extension.getOperand(0);
  auto* given = cast<FixedVectorType>(narrow->getType());
  const unsigned length = given->getNumElements();
  if (given->getPrimitiveSizeInBits() > kHalfRegister || !is_contained({1U, 2U, 4U, 8U}, length) ||
      isa<LoadInst>(narrow))
    return;

  // LLVM would widen a shorter vector to half a register.
  Type* type = given->getWithNewBitWidth(kHalfRegister / length);
  if (isa<ZExtInst>(extension) && (given->isIntOrIntVectorTy(1) ||
                                   extension.getType()->getPrimitiveSizeInBits() <= kHalfRegister))
    return;
  IRBuilder<> builder(&extension);
  InlineAsm* nothing = InlineAsm::get(FunctionType::get(type, {type}, false), "", "=w,0", false);
  extension.setOperand(0, builder.CreateCall(nothing, {builder.CreateZExt(narrow, type)}));
}

// LLVM finds no instructions to convert three elements. Returns a conversion of four.
CastInst& pad(CastInst& conversion) {
  IRBuilder<> builder(&conversion);
  Value* given = builder.CreateShuffleVector(conversion.getOperand(0), {0, 1, 2, 2});
  CastInst* padded = builder.Insert(
      CastInst::Create(conversion.getOpcode(), given,
                       FixedVectorType::get(conversion.getType()->getScalarType(), 4)));
  conversion.replaceAllUsesWith(builder.CreateShuffleVector(padded, {0, 1, 2}));
  conversion.eraseFromParent();
  return *padded;
}

void repair(CastInst& given) {
  const auto* type = dyn_cast<FixedVectorType>(given.getType());
  if (type == nullptr || isa<BitCastInst>(given)) return;
  CastInst& conversion = type->getNumElements() == 3 ? pad(given) : given;
  // A conversion to a wider float begins with a zero extension.
  if (isa<ZExtInst, UIToFPInst>(conversion)) separate(conversion);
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
    if (auto* conversion = dyn_cast<CastInst>(&instruction)) {
      repair(*conversion);
    } else if (call != nullptr && is_contained({Intrinsic::vector_partial_reduce_add,
                                                Intrinsic::vector_partial_reduce_fadd},
                                               call->getIntrinsicID())) {
      expand(*call);
    }
  }
}

}  // namespace heddle::compiler::aarch64
