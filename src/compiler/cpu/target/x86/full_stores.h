#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler {

// full-stores: tests the mask of a store at run time, and makes a plain store if it is full, as it
// usually is. AMD's cores before Zen 4 take some forty operations for a masked store.
//
//   masked_store(v, p, m)   ->   if (all(m)) store(v, p); else masked_store(v, p, m);
//
// Both write the same bytes, so there is no precondition. It loses where masks are full at random.
unsigned versionMaskedStores(llvm::Function& function);

}  // namespace heddle::compiler
