// LLVM may compute an index before the test that guards its use, and keep its promise not to wrap.
// For a work-item that fails the test the result is then poison, which does that one no harm. But
// the first lane's value is the base of all the others.
#pragma once

#include <llvm/ADT/DenseSet.h>

namespace llvm {
class Function;
class Instruction;
}  // namespace llvm

namespace heddle::compiler {

class ShapeAnalysis;

// The instructions that a lane may run without needing them, while other lanes do need them.
llvm::DenseSet<const llvm::Instruction*> findUnguarded(const llvm::Function& item,
                                                       const ShapeAnalysis& shapes);

}  // namespace heddle::compiler
