// What one step of a loop can know about the steps that follow it.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <optional>

namespace llvm {
class Loop;

}  // namespace llvm

namespace heddle::compiler {

class LoopFacts;

// No batch of steps is longer.
inline constexpr unsigned kLongBatch = 32;

// A variable of a loop that each step changes by a constant, whatever else the step does.
class InductionVariable {
 public:
  static std::optional<InductionVariable> of(const llvm::PHINode& variable, const llvm::Loop& loop);

  // What it is `steps` after it was `value`.
  llvm::Value* advance(llvm::IRBuilder<>& builder, llvm::Value* value,
                       llvm::Value* iterations) const;

 private:
  InductionVariable(unsigned opcode, std::int64_t amount) : opcode_(opcode), amount_(amount) {}

  unsigned opcode_;
  std::int64_t amount_;
};

// Whether `load` finds the same value if it runs before the whole batch that its step is in.
bool canReadAhead(llvm::LoadInst& load, const llvm::Loop& loop, LoopFacts& facts);

}  // namespace heddle::compiler
