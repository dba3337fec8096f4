// The transfer functions of the shape analysis.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "compiler/cpu/analysis/shape.h"

namespace llvm {
class Instruction;
class Type;
class Value;
}  // namespace llvm

namespace heddle::compiler {

using ShapeLookup = llvm::function_ref<Shape(const llvm::Value*)>;

// Returns the shape of an instruction other than a phi, given those of its operands. An affine
// result holds for inactive lanes too, if the instruction runs without its poison-generating flags,
// such as `nsw`.
Shape shapeFromOperands(const llvm::Instruction& instruction, SimdLayout layout,
                        ShapeLookup shapeOf);

ShapeAlgebra algebraOf(const llvm::Type& type, SimdLayout layout);

}  // namespace heddle::compiler
