#pragma once

namespace llvm {
class AtomicRMWInst;

class LoadInst;
}  // namespace llvm

namespace heddle::compiler {

class PacketWriter;

// atomic-combining: the lanes of a part that all have one address make one access between them. For
// an update, the operation must be associative on integers. Each lane then gets the old value with
// the operands of the lanes before it, just as if they had gone in order with nobody between.
// Otherwise each active lane makes an atomic access of its own.
void writeAtomic(PacketWriter& writer, llvm::AtomicRMWInst& update);
void writeAtomic(PacketWriter& writer, llvm::LoadInst& load);

}  // namespace heddle::compiler
