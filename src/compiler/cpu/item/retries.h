// Recognizes a lock-free retry: a compare-and-swap that tries to change the value which was just
// read, so that some work-item succeeds in each round.
//
//   do { old = seen; seen = cmpxchg(p, old, f(old)); } while (seen != old);
#pragma once

namespace llvm {
class Instruction;
class Loop;
class PostDominatorTree;
class User;
class Value;
}  // namespace llvm

namespace heddle::compiler {

bool isRetry(const llvm::Instruction& access, const llvm::Loop& loop,
             const llvm::PostDominatorTree& postDominators);

// Whether `user` is a compare-and-swap that expects `seen`, or the test of whether it succeeded.
bool decidesOnRetry(const llvm::User& user, const llvm::Value& seen);

}  // namespace heddle::compiler
