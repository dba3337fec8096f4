// Optimizes the stores to local memory in a kernel's finished loops.
#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler {

// dead-local-stores: removes the plain stores to a local array that no load can observe. If a group
// is a single packet, LLVM forwards many stored values to their loads. But it keeps the stores,
// since it cannot know that local memory dies with the group.
//
//   tile[0] = x; use(x);   ->   use(x);
//
// This is safe because the array is reachable only through its own parameter, and any use of that
// other than as an address counts as a read of the whole array. Returns the number of stores.
unsigned dropUnreadLocalStores(llvm::Function& body);

// copy-pairing: sinks each global load whose only use is a store to local memory down to that
// store, so that copying a tile needs only one register.
//
//   a = g[0]; b = g[1]; l[0] = a; l[1] = b;   ->   l[0] = g[0]; l[1] = g[1];
//
// The load stays in its block, and moves past no writes but plain stores to local memory, which
// cannot change what it reads. Returns the number of loads.
unsigned pairLocalCopies(llvm::Function& body);

}  // namespace heddle::compiler
