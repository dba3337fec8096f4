// How values travel within a loop: from one iteration to the next, and through memory.
#pragma once

#include <llvm/ADT/SmallVector.h>

namespace llvm {
class Instruction;
class Loop;
class User;
class Value;
}  // namespace llvm

namespace heddle::compiler {

bool isCarriedBy(const llvm::Loop& loop, const llvm::Value& value);

// Whether two values are the same expression, such as two copies of `&sums[bins[i]]` that CSE has
// not merged yet.
bool isSameComputation(const llvm::Value* first, const llvm::Value* second, unsigned depth = 0);

// Returns the users of `value`, and what may read back in the loop anything that it writes. What
// `poll` itself writes does not count.
llvm::SmallVector<const llvm::User*> readersOf(const llvm::Value& value,
                                               const llvm::Instruction* poll,
                                               const llvm::Loop& loop);

}  // namespace heddle::compiler
