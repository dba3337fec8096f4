// vectorization: the whole-function vectorizer, which makes work-items the lanes of vectors. With
// interleaving, a pass has several vectors of them.
//
// Running in lockstep is one of the orders that OpenCL allows, provided that no work-item waits for
// another in a loop (see cpu/item/waiting.h). Each instruction acts for the active lanes only, with
// one exception: an affine value is computed once, for the first lane, active or not. There it
// loses its promises not to wrap (see unguarded.h), and a part with no active lane gets a harmless
// address or divisor.
#pragma once

#include "compiler/cpu/analysis/packet_layout.h"
#include "compiler/cpu/vectorize/calls.h"

namespace heddle::compiler {

struct Mask;
class Optimizer;
class Target;

class Vectorizer {
 public:
  Vectorizer(const WorkItem& facts, const Target& target, Optimizer& optimizer);
  Vectorizer(const Vectorizer&) = delete;

  // Makes the function of a pass from `item`, a copy of the work-item's function that has no
  // private variables left and is used up. The pass takes the same parameters and returns false if
  // it gave up before it did anything (see speculation.h). Barriers stay in it as calls.
  //
  // Branches that all lanes take alike stay branches. Both sides of any other run one after the
  // other under masks, each skipped if it has no lane, and such a loop runs until its last lane has
  // left.
  llvm::Function* vectorize(llvm::Function& item, const PacketLayout& plan);

 private:
  llvm::Function* vectorizeCallee(llvm::Function& callee, const Signature& signature);
  void write(llvm::Function& scalar, llvm::Function& vector, SimdLayout layout,
             llvm::ArrayRef<Shape> parameters, llvm::function_ref<Mask(PacketWriter&)> firstMask);

  const WorkItem& facts_;
  const Target& target_;
  Optimizer& optimizer_;
  VectorForms forms_;
};

}  // namespace heddle::compiler
