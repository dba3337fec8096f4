// real-calls: a large function that is called from many places stays a function, so that build time
// grows with the source and not with its inlined size. For each kernel it gets a copy in the form
// of a work-item (see callees.h), and for vector code a vector form (see cpu/vectorize/calls.h).
//
// Every other stage takes such a call for one that may read and write anything. That is enough
// unless the function has a barrier, names a local variable, or may wait: those stages must see it.
#pragma once

#include <vector>

namespace llvm {
class Function;
class Instruction;
class Module;
}  // namespace llvm

namespace heddle::compiler {

// Notes which functions are the program's own, before the built-ins join them. Those are always
// inlined, since most of their code folds away.
void markOwnFunctions(llvm::Module& program);

// `function` has its own calls settled. With `isEager`, only its preconditions matter.
bool shouldStayACall(const llvm::Function& function, bool isEager);

// Null unless `instruction` calls a function that has a body.
llvm::Function* realCallee(const llvm::Instruction& instruction);

// All that `function` may come to call, each after those that it calls itself.
std::vector<llvm::Function*> realCallees(const llvm::Function& function);

}  // namespace heddle::compiler
