// local-atomics: one thread runs a whole group, so an update of local memory needs no lock.
//
//   atomicrmw add local p, x   ->   old = *p; *p = old + x;
//
// Only the order of the packets keeps the load and the store together. So this must come after
// every stage that looks at a single packet.
#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace heddle::compiler {

// Returns the number of updates.
unsigned unlockLocalAtomics(llvm::Function& function);

}  // namespace heddle::compiler
