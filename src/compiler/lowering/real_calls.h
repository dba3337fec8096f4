// real-calls: the inlining heuristic. A large function that is called from many places is not
// inlined, so that build time grows with the source and not with its inlined size. Each kernel gets
// a copy that takes the work-item's parameters (see cpu/item/callees.h), and vector code gets a
// masked vector form (see cpu/vectorize/calls.h).
//
//   f(a); f(b);   ->   kernel.f(ids and sizes..., a); kernel.f(ids and sizes..., b);
//
// Every other stage assumes that such a call may read and write anything. That is enough unless the
// function has a barrier, refers to a `local` variable, or may wait for another work-item. The
// stages that handle those must see them, so such a function is always inlined. A call loses at run
// time: it spills registers, and keeps the arrays that are passed to it in memory.
#pragma once

#include <vector>

namespace llvm {
class Function;
class Instruction;
class Module;
}  // namespace llvm

namespace heddle::compiler {

// Marks the program's own functions. Call it before the built-ins are linked. Built-ins are always
// inlined, since most of their code folds away.
void markOwnFunctions(llvm::Module& program);

// The calls in `function` must already be inlined or kept. With `isEager`, the size thresholds are
// ignored and only legality counts.
bool shouldStayACall(const llvm::Function& function, bool isEager);

// Returns null unless `instruction` calls a function that has a body.
llvm::Function* realCallee(const llvm::Instruction& instruction);

// Returns all functions that `function` calls directly or indirectly, callees before their callers.
std::vector<llvm::Function*> realCallees(const llvm::Function& function);

}  // namespace heddle::compiler
