// What one iteration of a loop can compute or read for the iterations that follow it.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <optional>

namespace llvm {
class Loop;
}

namespace heddle::compiler {

class LoopFacts;

// No batch of iterations is longer, so a dependence at a greater distance does not matter.
inline constexpr unsigned kLongBatch = 32;

// A phi of a loop's header to which each iteration adds a constant, or which it shifts by one.
class InductionVariable {
 public:
  static std::optional<InductionVariable> of(const llvm::PHINode& variable, const llvm::Loop& loop);

  // Computes what it will be that many `iterations` after it was `value`.
  llvm::Value* advance(llvm::IRBuilder<>& builder, llvm::Value* value,
                       llvm::Value* iterations) const;

 private:
  InductionVariable(unsigned opcode, std::int64_t amount) : opcode_(opcode), amount_(amount) {}

  unsigned opcode_;
  std::int64_t amount_;
};

// Whether `load` finds the same value if it runs before the whole batch that its iteration is in.
bool canReadAhead(llvm::LoadInst& load, const llvm::Loop& loop, LoopFacts& facts);

}  // namespace heddle::compiler
