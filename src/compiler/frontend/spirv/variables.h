// Variables at module scope, the built-in ones included.
#pragma once

#include "compiler/frontend/spirv/translation.h"

namespace heddle::compiler::spirv {

bool isVariable(const Instruction& instruction);

// For a variable in a function too. The initializer is 0 if there is none.
llvm::Type* typeInVariable(Translation& translation, const Instruction& variable);
Id initializerOf(const Instruction& variable);

// Variables may point to each other, so the initializer follows in a second step.
llvm::GlobalVariable* declareVariable(Translation& translation, const Instruction& variable);
void initializeVariable(Translation& translation, const Instruction& variable);

// Gives each function that uses the built-in variable a private copy, which it may then read in any
// way: by component, through a cast or in a callee.
void replaceBuiltIn(Translation& translation, const Instruction& variable, unsigned builtIn);

// Gives a function or a variable the name and linkage of its LinkageAttributes, if it has any.
void applyLinkage(const Index& index, const Instruction& definition, llvm::GlobalObject& object);

}  // namespace heddle::compiler::spirv
