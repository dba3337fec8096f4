// Finds the instructions whose poison-generating flags are unsafe on the base of an affine value.
//
// LLVM may hoist an index above the test that guards its use, and keep its `nsw` or `nuw` flag. The
// index may then be poison for a work-item that fails the test, which is harmless in scalar code.
// But vector code derives all lanes from the first lane's value, so the poison would spread to
// them.
#pragma once

#include <llvm/ADT/DenseSet.h>

namespace llvm {
class Function;
class Instruction;
}  // namespace llvm

namespace heddle::compiler {

class ShapeAnalysis;

// Returns the instructions whose result one lane may ignore while other lanes use it.
llvm::DenseSet<const llvm::Instruction*> findUnguardedValues(const llvm::Function& item,
                                                             const ShapeAnalysis& shapes);

}  // namespace heddle::compiler
