#pragma once

namespace llvm {
class Instruction;
}

namespace heddle::compiler {

class PacketWriter;

// Writes what an instruction does for all active lanes, other than branching and the loads and
// stores of an AccessGroup. One that has no vector form runs once for each lane.
void widen(PacketWriter& writer, llvm::Instruction& instruction);

// The last resort, which is right for any instruction.
void runPerLane(PacketWriter& writer, llvm::Instruction& instruction);

}  // namespace heddle::compiler
