#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler {

// Keeps integer division from trapping. A divisor of zero becomes 1. So does a signed divisor of
// -1, which would overflow on the least integer, and the dividend is negated instead.
//
//   a / b   ->   a / max(b, 1)   (unsigned)
void guardDivisions(llvm::Function& function);

// Fixes the meaning of arithmetic, and must run before any optimizer. It guards divisions, and
// decides once whether each a * b + c is fused, so that all variants of a kernel give the same
// bits.
void pinDownArithmetic(llvm::Function& function, bool hasFma);

}  // namespace heddle::compiler
