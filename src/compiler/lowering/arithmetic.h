#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler {

// Integer division cannot trap: a divisor of zero, or of -1 under the least integer, becomes 1.
void guardDivisions(llvm::Function& function);

// Pins down arithmetic before any optimizer sees it. Divisions are guarded, and each a * b + c is
// fused or not for good, so that all variants of a kernel give the same bits.
void fixArithmetic(llvm::Function& function, bool hasFma);

}  // namespace heddle::compiler
