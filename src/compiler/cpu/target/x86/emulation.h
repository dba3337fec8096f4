// For HEDDLE_STRESS=widest, with which tests run Heddle's AVX-512 code on any processor. LLVM
// splits wide vectors by itself, so only the instructions that Heddle asks for by name are left.
#pragma once

namespace llvm {
class Module;
}

namespace heddle::compiler {

// Spells those instructions out in plain IR.
void emulateAvx512(llvm::Module& module);

}  // namespace heddle::compiler
