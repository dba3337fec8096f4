#pragma once

namespace llvm {
class AtomicRMWInst;

class LoadInst;
}  // namespace llvm

namespace heddle::compiler {

class PacketWriter;

// atomic-combining: if all lanes of a vector have the same address, they share one atomic access.
//
//   old = atomic_add(p, v)   ->   old = splat(atomic_add(p, reduce(v))) + exclusiveScan(v)
//
// An update must be an associative integer operation. Each lane gets the old value combined with
// the operands of the lanes before it, as if the lanes had run in order with no other access in
// between. In all other cases, each active lane makes an atomic access of its own.
void writeAtomic(PacketWriter& writer, llvm::AtomicRMWInst& update);
void writeAtomic(PacketWriter& writer, llvm::LoadInst& load);

}  // namespace heddle::compiler
