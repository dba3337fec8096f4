#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler {

class Target;

// Pins down arithmetic before any optimizer sees it. Integer division cannot trap: a divisor of
// zero, or of -1 under the least integer, becomes 1. Each a * b + c is fused or not for good, so
// that all variants of a kernel give the same bits.
void settleArithmetic(llvm::Function& function, const Target& target);

}  // namespace heddle::compiler
