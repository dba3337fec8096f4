#pragma once

namespace llvm {
class Instruction;
}

namespace heddle::compiler {

class PacketWriter;

// Emits an instruction for all active lanes, and scalarizes it if it has no vector form. Branches
// and the loads and stores of an AccessGroup are handled elsewhere.
void widen(PacketWriter& writer, llvm::Instruction& instruction);

// Scalarizes an instruction as a loop over the active lanes. This fallback is slow, but correct for
// any instruction.
void runPerLane(PacketWriter& writer, llvm::Instruction& instruction);

}  // namespace heddle::compiler
