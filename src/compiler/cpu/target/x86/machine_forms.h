// machine-forms: undoes two of InstCombine's canonical forms that cost more instructions on x86.
//
//   gep(p, zext nneg(index))   ->   gep(p, index)
//   n + zext(mask)             ->   select(mask, n + 1, n)
//
// InstCombine zero-extends an index that is known to be non-negative. A gather can only
// sign-extend, so it would get 64-bit indices and handle half as many lanes at a time. The second
// form comes from `if (c) ++n`, which AVX-512 does in one masked addition.
//
// Both rewrites keep the value. An index is narrowed only if sign extension, which a GEP implies,
// restores it.
#pragma once

#include "compiler/cpu/target/x86/level.h"

namespace llvm {
class Function;
}

namespace heddle::compiler {

// InstCombine must not run afterwards, since it would restore the canonical forms.
unsigned restoreMachineForms(llvm::Function& function, Level level);

}  // namespace heddle::compiler
