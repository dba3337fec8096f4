// lockstep: if all passes of a group reach the same barriers, none has to remember where it waits,
// and a value that is the same in all of them is kept once for the group.
//
// This is the shape analysis with passes in the place of lanes, and one difference. Lanes load at
// the same moment, but passes run one after another, so memory may change between their loads. A
// load of one address gives all passes one value only if one of these holds:
//
// - Nothing between the barriers around it may write that memory.
// - It reads a buffer, and nothing between those barriers synchronizes. LLVM cannot speculate such
//   a load, so a work-item of each pass makes it, and a write in between would be a data race.
#pragma once

#include <llvm/ADT/DenseSet.h>

#include <optional>

namespace llvm {
class BasicBlock;
class Function;
class Value;
}  // namespace llvm

namespace heddle::compiler {

struct Lockstep {
  // The values that are the same in all passes.
  llvm::DenseSet<const llvm::Value*> shared;
  // Blocks where paths meet, and that all passes reach together.
  llvm::DenseSet<const llvm::BasicBlock*> joins;
};

// Nothing unless all passes surely reach the same barriers. `pass` has normalized control flow, no
// yields, and its atomic operations still in place.
std::optional<Lockstep> findLockstep(llvm::Function& packet);

}  // namespace heddle::compiler
