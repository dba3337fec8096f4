// Supports HEDDLE_STRESS=widest, with which tests run Heddle's AVX-512 code on any processor. LLVM
// splits wide vectors by itself, so only the AVX-512 intrinsics that Heddle emits need emulation.
#pragma once

namespace llvm {
class Module;
}

namespace heddle::compiler {

// Expands those intrinsics into plain IR.
void emulateAvx512(llvm::Module& module);

}  // namespace heddle::compiler
