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

// Takes that back for `sum += w[i] * x[index[i]]`. Gathers leave the arithmetic units idle, so the
// loop runs at the pace of its sum, and an addition is done sooner than a fused operation. `kernel`
// must have been through inlineCalls, and be the same for all its variants.
void unfuseSumsOfGathers(llvm::Function& kernel);

}  // namespace heddle::compiler
