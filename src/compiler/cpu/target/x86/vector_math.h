#pragma once

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace heddle::compiler {

class Target;

// Whether this is one of the math primitives, which exist for vectors of any length.
bool isMathPrimitive(const llvm::Function& function);

// Turns their calls into SLEEF's functions or single instructions. Every length, the scalar too,
// runs the same vector code, so that a result never depends on how a kernel was vectorized.
void lowerMathPrimitives(llvm::Module& module, const Target& target);

}  // namespace heddle::compiler
