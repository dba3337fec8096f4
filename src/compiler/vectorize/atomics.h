#pragma once

namespace llvm {
class AtomicRMWInst;
class Function;
}  // namespace llvm

namespace heddle::compiler {

class PassWriter;

// Lanes that update one address are combined first, and make one update between them.
void writeAtomic(PassWriter& writer, llvm::AtomicRMWInst& update);

// One thread runs a whole group, so nothing in local memory needs a lock.
void unlockLocalAtomics(llvm::Function& pass);

}  // namespace heddle::compiler
