// Functions, their control flow and their calls.
#pragma once

#include "compiler/frontend/spirv/translation.h"

namespace heddle::compiler::spirv {

class Lines;

// Gives the function the calling convention and the attributes that Clang would.
void setConventions(llvm::Function& function);

llvm::Function* declareFunction(Translation& translation, const Instruction& header);

// Translates the body, if the function has one.
void defineFunction(Translation& translation, const Instruction& header, Lines& lines);

// The OpFunctionParameters of `function`.
llvm::SmallVector<const Instruction*> parametersOf(const Index& index, const Instruction& function);

}  // namespace heddle::compiler::spirv
