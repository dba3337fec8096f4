#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler {

// Instruction selection takes `x < 0 ? x : 0` for a minimum where the target has one, and so keeps
// -0. This hides the pattern, and must run last.
void keepSignsOfZeros(llvm::Function& function);

}  // namespace heddle::compiler
