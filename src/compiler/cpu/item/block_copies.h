#pragma once

#include <llvm/ADT/DenseSet.h>

namespace llvm {
class Function;
class Instruction;
}  // namespace llvm

namespace heddle::compiler {

using BlockPieces = llvm::DenseSet<const llvm::Instruction*>;

// Turns each memcpy and memset of a known size into loads and stores, which have vector forms, if
// it is short or touches private memory. Returns those.
BlockPieces expandBlockCopies(llvm::Function& function);

}  // namespace heddle::compiler
