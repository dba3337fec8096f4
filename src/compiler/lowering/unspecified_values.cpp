#include "compiler/lowering/unspecified_values.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/KnownBits.h>

#include <utility>

namespace heddle::compiler {
namespace {

using namespace llvm;

bool holdsNumbers(const Type* type) {
  return type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy();
}

bool mayBeOutOfRange(const Instruction& instruction) {
  const auto mayReach = [&](unsigned operand, unsigned limit) {
    return computeKnownBits(instruction.getOperand(operand), instruction.getDataLayout())
        .getMaxValue()
        .uge(limit);
  };
  if (instruction.isShift()) return mayReach(1, instruction.getType()->getScalarSizeInBits());
  if (isa<ExtractElementInst, InsertElementInst>(instruction)) {
    const auto* vector = cast<FixedVectorType>(instruction.getOperand(0)->getType());
    return mayReach(instruction.getNumOperands() - 1, vector->getNumElements());
  }
  return isa<FPToSIInst, FPToUIInst>(instruction);
}

void freeze(Instruction& instruction) {
  auto* frozen = new FreezeInst(&instruction, "", std::next(instruction.getIterator()));
  frozen->setDebugLoc(instruction.getDebugLoc());
  instruction.replaceUsesWithIf(frozen, [&](const Use& use) { return use.getUser() != frozen; });
}

// LLVM compares a `bool` subscript with each component's number in one bit.
void widenSubscript(Instruction& access) {
  Use& index = access.getOperandUse(access.getNumOperands() - 1);
  IRBuilder<> builder(&access);
  if (index->getType()->getIntegerBitWidth() < 8)
    index = builder.CreateZExt(index, builder.getInt32Ty());
}

// `v.hi.y` of three components is a fourth, which a program may set to no effect.
void ignoreFourthComponent(InsertElementInst& insert) {
  Value* index = insert.getOperand(2);
  Value* fourth = ConstantInt::get(index->getType(), 3);
  const BasicBlock::iterator after = std::next(insert.getIterator());
  auto* isPadding = new ICmpInst(after, CmpInst::ICMP_EQ, index, fourth);
  auto* kept = SelectInst::Create(isPadding, insert.getOperand(0), &insert, "", after);
  insert.replaceUsesWithIf(kept, [&](const Use& use) { return use.getUser() != kept; });
}

// A vector or a struct is built by inserting into poison. That poison is all overwritten, and
// stays.
bool isBlankToFill(const Use& operand) {
  const User* user = operand.getUser();
  return isa<ShuffleVectorInst>(user) ||
         (isa<InsertElementInst, InsertValueInst>(user) && operand.getOperandNo() == 0);
}

void zeroUndefinedOperands(Instruction& instruction) {
  for (Use& operand : instruction.operands()) {
    auto* constant = dyn_cast<Constant>(operand);
    if (constant == nullptr || !holdsNumbers(constant->getType()) || isBlankToFill(operand))
      continue;

    Type* type = constant->getType();
    if (isa<UndefValue>(constant)) {
      operand.set(Constant::getNullValue(type));
    } else if (constant->containsUndefOrPoisonElement()) {
      operand.set(
          Constant::replaceUndefsWith(constant, Constant::getNullValue(type->getScalarType())));
    }
  }
}

// Whether `use` is by a shuffle that picks none of the undefined components of `padded`.
bool dropsPadding(const Use& use, const ShuffleVectorInst& padded) {
  const auto* user = dyn_cast<ShuffleVectorInst>(use.getUser());
  const int length = static_cast<int>(padded.getShuffleMask().size());
  return user != nullptr && none_of(user->getShuffleMask(), [&](int source) {
           return source >= 0 && std::cmp_equal(source / length, use.getOperandNo()) &&
                  padded.getMaskValue(source % length) < 0;
         });
}

// A program can observe undefined components: `as_uint4` and `.hi` show the fourth of a float3.
void repeatFirstInUndefinedComponents(ShuffleVectorInst& shuffle) {
  const auto isHarmless = [&](const Use& use) { return dropsPadding(use, shuffle); };
  if (shuffle.increasesLength() && all_of(shuffle.uses(), isHarmless)) return;
  SmallVector<int> components(shuffle.getShuffleMask());
  const int length = cast<FixedVectorType>(shuffle.getOperand(0)->getType())->getNumElements();
  for (int& component : components) {
    if (component < 0 || isa<UndefValue>(shuffle.getOperand(component / length))) component = 0;
  }
  shuffle.setShuffleMask(components);
}

void zeroAtFirst(AllocaInst& variable) {
  if (variable.isArrayAllocation() || !holdsNumbers(variable.getAllocatedType())) return;
  IRBuilder<>(variable.getNextNode())
      .CreateAlignedStore(Constant::getNullValue(variable.getAllocatedType()), &variable,
                          variable.getAlign());
}

}  // namespace

void defineUnspecifiedValues(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    zeroUndefinedOperands(instruction);
    if (isa<ExtractElementInst, InsertElementInst>(instruction)) widenSubscript(instruction);
    if (auto* shuffle = dyn_cast<ShuffleVectorInst>(&instruction)) {
      repeatFirstInUndefinedComponents(*shuffle);
    } else if (auto* variable = dyn_cast<AllocaInst>(&instruction)) {
      zeroAtFirst(*variable);
    } else if (mayBeOutOfRange(instruction)) {
      auto* insert = dyn_cast<InsertElementInst>(&instruction);
      if (insert && cast<FixedVectorType>(insert->getType())->getNumElements() == 3)
        ignoreFourthComponent(*insert);
      freeze(instruction);
    }
  }
}

}  // namespace heddle::compiler
