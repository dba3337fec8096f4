// One iteration of a loop as a function. It has the form of a work-item, whose slot is the
// iteration's place among those that run together, so the vectorizer takes it as it is.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

#include "compiler/cpu/analysis/packet_layout.h"

namespace heddle::compiler {

class Optimizer;
class Target;

// Calls a new function that has no body yet. `copies` learns the parameter of each input. After
// the inputs come arguments of the `pending` types, which are to be given later.
llvm::CallInst* callNewIteration(llvm::IRBuilder<>& builder, llvm::ArrayRef<llvm::Value*> inputs,
                                 llvm::ValueToValueMapTy& copies,
                                 llvm::ArrayRef<llvm::Type*> pending = {});

// Simplifies the function that `call` calls, and describes it to the vectorizer.
WorkItem prepareIteration(llvm::CallInst& call, const WorkItem& item, Optimizer& optimizer);

PacketLayout layoutOfIterations(unsigned count, const Target& target);

// Puts vector code for all iterations of `layout` in the place of `call`.
void inlineIterations(llvm::CallInst& call, const WorkItem& iteration, const PacketLayout& layout,
                      const Target& target, Optimizer& optimizer);

}  // namespace heddle::compiler
