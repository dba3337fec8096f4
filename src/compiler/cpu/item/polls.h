// Distinguishes a loop that polls memory from one that merely uses atomics. Taking tickets from a
// work queue, accumulating and retrying a compare-and-swap all make progress whatever other
// work-items do, so they are not polls. This goes by the look of a loop, and proves nothing.
#pragma once

#include <llvm/ADT/SmallVector.h>

namespace llvm {
class Instruction;
class Loop;
class PostDominatorTree;
}  // namespace llvm

namespace heddle::compiler {

// Whether the instruction's result may have just been written by another work-item, another kernel
// or the host.
bool mayPoll(const llvm::Instruction& instruction);

struct Poll {
  const llvm::Instruction* access;
  // A branch depends on the result. Otherwise it is stored, and may steer the loop through memory.
  bool steersBranch;
  // Each iteration reads the same address, and the value may decide whether the loop exits.
  bool isSpin;
};

llvm::SmallVector<Poll> findPolls(const llvm::Loop& loop, llvm::PostDominatorTree& postDominators);

}  // namespace heddle::compiler
