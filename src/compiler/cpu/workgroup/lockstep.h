// lockstep: if all packets of a group reach the same barriers, none has to remember where it waits,
// and a value that is the same in all of them is kept once for the group.
//
//   for (k = 0; k < n; ++k) {          for (k = 0; k < n; ++k) {
//     A; barrier(); B;            ->     for (each packet) A;
//   }                                    for (each packet) B;      // No packet saves k.
//                                      }
//
// This is the shape analysis with packets in the place of lanes, and one difference. Lanes load at
// the same moment, but packets run one after another, so memory may change between their loads. A
// load of one address gives all packets one value only if one of these holds:
//
// - Nothing between the barriers around it may write that memory.
// - It reads a buffer, and nothing between those barriers synchronizes. LLVM cannot speculate such
//   a load, so a work-item of each packet makes it, and a write in between would be a data race.
//   (table-permutes does load a whole table, but only the lanes' own entries outlive that.)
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
  // The values that are the same in all packets.
  llvm::DenseSet<const llvm::Value*> shared;
  // Blocks where paths meet, and that all packets reach together.
  llvm::DenseSet<const llvm::BasicBlock*> joins;
};

// Nothing unless all packets surely reach the same barriers. `packet` has normalized control flow,
// no yields, and its atomic operations still in place.
std::optional<Lockstep> findLockstep(llvm::Function& packet);

}  // namespace heddle::compiler
