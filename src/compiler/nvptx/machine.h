// LLVM's code generator for NVIDIA's GPUs.
#pragma once

#include <llvm/Target/TargetMachine.h>

#include <memory>
#include <string>

namespace heddle::compiler {

std::unique_ptr<llvm::TargetMachine> makeGpuMachine();

// Drops the conventions and attributes of spir64.
void adoptForGpu(llvm::Module& program);

std::string emitPtx(llvm::Module& program, llvm::TargetMachine& machine);

}  // namespace heddle::compiler
