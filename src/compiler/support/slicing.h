// Backward program slices (Weiser, "Program Slicing", 1981), along values and branches but not
// through memory.
#pragma once

#include <llvm/ADT/SetVector.h>

namespace llvm {
class BasicBlock;
class Loop;
class PostDominatorTree;
class Value;
}  // namespace llvm

namespace heddle::compiler {

using Slice = llvm::SmallSetVector<const llvm::Value*, 32>;

// All that decides whether and how often `blocks` run. With `scope`, what comes from outside that
// loop is not traced further.
Slice sliceControlOf(llvm::ArrayRef<llvm::BasicBlock*> blocks,
                     llvm::PostDominatorTree& postDominators, const llvm::Loop* scope = nullptr);

}  // namespace heddle::compiler
