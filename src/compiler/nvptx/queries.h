#pragma once

#include <array>
#include <cstdint>
#include <optional>

namespace llvm {
class Function;
class Instruction;
class Value;
}  // namespace llvm

namespace heddle::compiler {

struct GridFacts {
  using Sizes = std::array<std::uint64_t, 3>;

  // The kernel's HeddleGrid, and the start of its local memory.
  llvm::Value* grid = nullptr;
  llvm::Value* localMemory = nullptr;
  // narrow-addressing: every id and size is below kNarrowLimit, and is computed in 32 bits.
  bool isNarrow = false;
  // Known only if every group has this size.
  std::optional<Sizes> groupSize;
  // If this is known, there is no global offset.
  std::optional<Sizes> globalSize;
};

// Replaces the primitives that ask about the launch.
void answerQueries(llvm::Function& entry, const GridFacts& facts);

// Returns whether the thread has a work-item, where the grid is larger than the range. It inserts
// its code before `place`.
llvm::Value* isWithinRange(llvm::Instruction& place, const GridFacts& facts);

}  // namespace heddle::compiler
