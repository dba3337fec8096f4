#pragma once

#include <llvm/ADT/DenseSet.h>

namespace llvm {
class Function;
class Instruction;
}  // namespace llvm

namespace heddle::compiler {

using BlockPieces = llvm::DenseSet<const llvm::Instruction*>;

// Expands each memcpy and memset of constant size into loads and stores, which the vectorizer can
// widen, if it is short, is volatile or may touch private memory. Returns the new loads and stores.
BlockPieces expandBlockCopies(llvm::Function& function, bool onlyVolatile = false);

}  // namespace heddle::compiler
