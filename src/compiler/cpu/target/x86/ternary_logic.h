// ternary-logic: AVX-512 computes any bitwise function of three vectors in one instruction. LLVM
// finds that only for two operations at a time, and so takes three for the majority function of
// most hashes. The operations have no effects, so evaluating them on all eight inputs gives their
// truth table.
#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler {

unsigned fuseBitwiseLogic(llvm::Function& function);

}  // namespace heddle::compiler
