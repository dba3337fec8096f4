#pragma once

#include <llvm/Support/CommandLine.h>

namespace heddle::compiler {

// Has the code generator spell out divisions and conversions of integers above 64 bits. It would
// call a library, which most targets lack. LLD resets such flags, so each build sets them.
inline void expandWideIntegersInline() {
  for (const char* flag : {"expand-div-rem-bits", "expand-fp-convert-bits"}) {
    llvm::cl::getRegisteredOptions()[flag]->addOccurrence(0, "", "64");
  }
}

}  // namespace heddle::compiler
