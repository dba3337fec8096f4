// Tells a loop that polls memory from one that only uses atomics. Tickets from a work queue, sums
// and compare-and-swap retries all get on whatever other work-items do, and are no polls.
#pragma once

#include <llvm/ADT/SmallVector.h>

namespace llvm {
class Instruction;
class Loop;
class PostDominatorTree;
}  // namespace llvm

namespace heddle::compiler {

// Whether its result may be one that another work-item, another kernel or the host has just made.
bool mayPoll(const llvm::Instruction& instruction);

struct Poll {
  const llvm::Instruction* access;
  // If not, it is stored, and may steer the loop through memory.
  bool steersBranch;
  // Each iteration reads the same address, and may be the last because of what it finds there.
  bool isSpin;
};

llvm::SmallVector<Poll> findPolls(const llvm::Loop& loop, llvm::PostDominatorTree& postDominators);

}  // namespace heddle::compiler
