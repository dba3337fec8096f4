// Avoids the faults that LLVM 22 has with vectors of fixed length in SVE's wider registers.
#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler::aarch64 {

// No optimizer may run afterwards.
void avoidSveFaults(llvm::Function& function);

}  // namespace heddle::compiler::aarch64
