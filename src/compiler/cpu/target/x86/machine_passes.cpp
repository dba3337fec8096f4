// Replaces two passes of LLVM 22's code generator for x86.
#include <llvm/ADT/Sequence.h>
#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/MachineInstrBuilder.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/TargetInstrInfo.h>

#include "compiler/support/wrap.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

// LLVM takes each 32-bit result to clear the register's upper half. But it selects
// `(x & ~255) | byte` as a move of that byte, and may select a mask as nothing.
bool clearUpperHalves(MachineFunction& function) {
  const TargetInstrInfo& set = *function.getSubtarget().getInstrInfo();
  MachineRegisterInfo& registers = function.getRegInfo();
  // LLVM installs no header with its opcodes.
  static const unsigned kMove = *find_if(
      seq(set.getNumOpcodes()), [&](unsigned opcode) { return set.getName(opcode) == "MOV32rr"; });

  bool hasChanged = false;
  for (MachineBasicBlock& block : function) {
    for (MachineInstr& extension : block) {
      if (!extension.isSubregToReg()) continue;
      MachineOperand& low = extension.getOperand(2);
      const MachineInstr* source = registers.getVRegDef(low.getReg());
      if (registers.getTargetRegisterInfo()->getSubRegIdxSize(extension.getOperand(3).getImm()) !=
              32 ||
          !(source->isCopy() || source->isInsertSubreg()))
        continue;

      const Register cleared = registers.cloneVirtualRegister(low.getReg());
      BuildMI(block, extension, extension.getDebugLoc(), set.get(kMove), cleared)
          .addReg(low.getReg());
      low.setReg(cleared);
      hasChanged = true;
    }
  }
  return hasChanged;
}

bool doNothing(MachineFunction& /*function*/) {
  return false;
}

template <bool (*Run)(MachineFunction&)>
class Replacement final : public MachineFunctionPass {
 public:
  Replacement() : MachineFunctionPass(id_) {}

  StringRef getPassName() const override { return "Heddle's replacement"; }
  bool runOnMachineFunction(MachineFunction& function) override { return Run(function); }

 private:
  static inline char id_ = 0;
};

}  // namespace

using MakePass = FunctionPass*();

// This one follows instruction selection, and has no work in 64-bit code.
HEDDLE_WRAP(MakePass, makeBaseRegister, "_ZN4llvm26createX86GlobalBaseRegPassEv");

FunctionPass* makeBaseRegisterInstead() {
  return std::make_unique<Replacement<clearUpperHalves>>().release();
}

// This one shortens AVX-512's encodings, and may remove the instruction that sets a mask register.
HEDDLE_WRAP(MakePass, makeCompression, "_ZN4llvm31createX86CompressEVEXLegacyPassEv");

FunctionPass* makeCompressionInstead() {
  return std::make_unique<Replacement<doNothing>>().release();
}

}  // namespace heddle::compiler
