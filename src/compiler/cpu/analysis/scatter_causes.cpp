#include "compiler/cpu/analysis/scatter_causes.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>

namespace heddle::compiler {
namespace {

using namespace llvm;

bool clampsOrWraps(const Instruction& instruction) {
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  return isa<MinMaxIntrinsic, SelectInst>(instruction) ||
         (call != nullptr && call->getIntrinsicID() == Intrinsic::abs) ||
         is_contained({Instruction::SRem, Instruction::URem, Instruction::And},
                      instruction.getOpcode());
}

// Whether neighbouring lanes have neighbouring values, or the same.
bool isInOrder(const Shape& shape) {
  if (!shape.isAffine()) return false;
  return std::abs(shape.offset(1) - shape.offset(0)) <= 1;
}

}  // namespace

std::optional<Finding> whyScattered(const Value& address, const ShapeAnalysis& shapes) {
  SetVector<const Value*> irregular;
  irregular.insert(&address);
  bool hasBorder = false;
  bool hasStride = false;
  for (std::size_t index = 0; index < irregular.size(); ++index) {
    const auto* instruction = dyn_cast<Instruction>(irregular[index]);
    if (instruction == nullptr) continue;
    if (instruction->mayReadFromMemory()) return Finding::Indirect;

    hasBorder |= clampsOrWraps(*instruction);
    // A clamped index that is then scaled is strided in the interior too.
    hasStride |= instruction->getOpcode() == Instruction::Mul && !hasBorder;
    for (const Value* operand : instruction->operand_values()) {
      const Shape shape = shapes.of(operand);
      if (!shape.isAffine()) {
        irregular.insert(operand);
      } else if (operand->getType()->isIntegerTy()) {
        hasStride |= !isInOrder(shape);
      }
    }
  }
  return hasBorder && !hasStride ? std::optional(Finding::AtBorder) : std::nullopt;
}

}  // namespace heddle::compiler
