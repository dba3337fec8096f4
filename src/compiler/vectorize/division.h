#pragma once

namespace llvm {
class Instruction;
class Value;
}  // namespace llvm

namespace heddle::compiler {

class PassWriter;

// An integer quotient or remainder for one part. x86 divides only floating-point vectors, but a
// double gives the quotient of two 32-bit integers exactly.
llvm::Value* divide(PassWriter& writer, llvm::Instruction& division, unsigned part);

}  // namespace heddle::compiler
