// vector-division: processors divide only floating-point vectors, but a double gives the quotient
// of two 32-bit integers exactly. Larger ones are found by a test at run time. They take two steps
// where vectors convert 64-bit integers, and else one division for each active lane.
//
// An active lane's divisor cannot trap, by fixArithmetic. An inactive lane's may be 0, but only
// meets floating-point instructions, whose traps are masked while a kernel runs.
#pragma once

namespace llvm {
class Instruction;
class Value;
}  // namespace llvm

namespace heddle::compiler {

class PacketWriter;

// An integer quotient or remainder for one part.
llvm::Value* divide(PacketWriter& writer, llvm::Instruction& division, unsigned vectorIndex);

}  // namespace heddle::compiler
