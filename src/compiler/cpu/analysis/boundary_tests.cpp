#include "compiler/cpu/analysis/boundary_tests.h"

#include <llvm/IR/Instructions.h>

#include "compiler/cpu/analysis/shape_analysis.h"

namespace heddle::compiler {

using namespace llvm;

bool isBoundaryTest(const Value* condition, const ShapeAnalysis& shapes, unsigned depth) {
  const auto* instruction = dyn_cast<Instruction>(condition);
  if (shapes.of(condition).isUniform()) return true;
  if (instruction == nullptr || depth > 8) return false;
  if (isa<ICmpInst>(instruction)) {
    return all_of(instruction->operand_values(),
                  [&](auto* value) { return shapes.of(value).isAffine(); });
  }
  return isa<BinaryOperator, SelectInst, FreezeInst>(instruction) &&
         all_of(instruction->operand_values(),
                [&](auto* value) { return isBoundaryTest(value, shapes, depth + 1); });
}

}  // namespace heddle::compiler
