// Where one pass runs a whole group, much of what goes through local memory stays in registers.
// LLVM still stores it, since it cannot know that this memory ends with the group.
#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler {

// Removes the stores to a local array that no load of it can see.
unsigned dropUnreadLocalStores(llvm::Function& body);

// Moves each load that only feeds a store to local memory down to it, so that a tile is copied
// through one register.
unsigned pairLocalCopies(llvm::Function& body);

}  // namespace heddle::compiler
