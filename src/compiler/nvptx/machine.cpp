#include "compiler/nvptx/machine.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>

#include "compiler/nvptx/ptx_repairs.h"
#include "compiler/support/build_error.h"
#include "protocol/kernel_abi.h"

namespace heddle::compiler {

using namespace llvm;

std::unique_ptr<TargetMachine> makeGpuMachine() {
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();

  const Triple triple("nvptx64-nvidia-cuda");
  std::string error;
  TargetOptions options;
  options.AllowFPOpFusion = FPOpFusion::Strict;
  // This version of PTX, which drivers read from release 530 on, allows parameters above 4 KiB.
  return std::unique_ptr<TargetMachine>(
      TargetRegistry::lookupTarget(triple, error)
          ->createTargetMachine(triple, protocol::kPtxLevel, "+ptx81", options, std::nullopt,
                                std::nullopt, CodeGenOptLevel::Aggressive));
}

void adoptForGpu(Module& program) {
  for (Function& function : program) {
    if (function.getCallingConv() != CallingConv::PTX_Kernel)
      function.setCallingConv(CallingConv::C);
    if (const Intrinsic::ID id = function.getIntrinsicID())
      function.setAttributes(
          Intrinsic::getAttributes(program.getContext(), id, function.getFunctionType()));
    for (Instruction& instruction : instructions(function)) {
      auto* call = dyn_cast<CallBase>(&instruction);
      if (call == nullptr) continue;
      call->setCallingConv(CallingConv::C);
      // Clang makes every call convergent, which keeps its loop from being unrolled.
      if (call->getIntrinsicID() != Intrinsic::not_intrinsic) call->setNotConvergent();
    }
  }
}

std::string emitPtx(Module& program, TargetMachine& machine) {
  SmallString<0> text;
  raw_svector_ostream stream(text);
  legacy::PassManager passes;
  passes.add(new TargetLibraryInfoWrapperPass(machine.getTargetTriple()));
  if (machine.addPassesToEmitFile(passes, stream, nullptr, CodeGenFileType::AssemblyFile))
    throw BuildError("LLVM cannot write PTX");
  passes.run(program);
  return repairPtx(text);
}

}  // namespace heddle::compiler
