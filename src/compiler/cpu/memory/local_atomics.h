// local-atomics: turns atomic updates of local memory into plain loads and stores. That is safe
// because one thread runs the whole group.
//
//   atomicrmw add local p, x   ->   old = *p; *p = old + x;
//
// The load and the store stay indivisible only because packets run one after another. So this must
// come after every stage that looks at a single packet.
#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace heddle::compiler {

// Returns the number of updates.
unsigned unlockLocalAtomics(llvm::Function& function);

}  // namespace heddle::compiler
