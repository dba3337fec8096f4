// Where one pass runs a whole group, much of what goes through local memory stays in registers.
// LLVM still stores it, since it cannot know that this memory ends with the group.
#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler {

// dead-local-stores: removes the plain stores to a local array that no load of it can see. Only the
// array's own parameter leads to its values, and any use of that other than as an address counts as
// reading all of it.
unsigned dropUnreadLocalStores(llvm::Function& body);

// copy-pairing: moves each global load that only feeds a store to local memory down to it, so that
// a tile is copied through one register. It stays in its block, and passes no write but plain ones
// to local memory, which cannot change what it reads.
unsigned pairLocalCopies(llvm::Function& body);

}  // namespace heddle::compiler
