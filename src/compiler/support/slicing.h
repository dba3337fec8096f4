// Backward program slices (Weiser, "Program Slicing", ICSE 1981). They follow data and control
// dependences, but no dependences through memory.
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

// Returns all values that decide whether and how often `blocks` run. Values from outside the loop
// `scope`, if one is given, are not traced further.
Slice sliceControlOf(llvm::ArrayRef<llvm::BasicBlock*> blocks,
                     llvm::PostDominatorTree& postDominators, const llvm::Loop* scope = nullptr);

}  // namespace heddle::compiler
