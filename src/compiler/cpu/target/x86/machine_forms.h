// machine-forms: undoes canonical forms of InstCombine that cost x86 more instructions:
//
// - A gather's index that is known not to be negative is extended with zeros. The processor extends
//   only signs, so it would get 64-bit indices, and half as many lanes at a time.
// - `if (c) ++n` adds the extended condition, where one addition under a mask would do.
//
// Each pair of forms gives the same value. An index is narrowed only if extending its sign would
// bring it back, as an address does.
#pragma once

#include "compiler/cpu/target/x86/level.h"

namespace llvm {
class Function;
}

namespace heddle::compiler {

// No InstCombine may follow.
unsigned restoreMachineForms(llvm::Function& function, Level level);

}  // namespace heddle::compiler
