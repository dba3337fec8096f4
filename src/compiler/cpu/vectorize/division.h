// vector-division: divides vectors of integers in floating point, since the processor has no vector
// instruction for integer division. A double gives the quotient of two 32-bit integers exactly.
//
//   a / b   ->   (int)((double)a / (double)b)
//
// A 64-bit division does the same if a run-time test finds all operands below 2^31. Larger ones
// take two multiplications by a reciprocal if the target converts vectors of 64-bit integers, and
// otherwise one scalar division per active lane, where the test is wasted.
//
// pinDownArithmetic ensures that an active lane's divisor cannot trap. An inactive lane's may be 0,
// but it reaches only floating-point instructions, whose exceptions are masked while a kernel runs.
#pragma once

namespace llvm {
class Instruction;
class Value;
}  // namespace llvm

namespace heddle::compiler {

class PacketWriter;

// Emits an integer division or remainder for one vector of the packet.
llvm::Value* divide(PacketWriter& writer, llvm::Instruction& division, unsigned vectorIndex);

}  // namespace heddle::compiler
