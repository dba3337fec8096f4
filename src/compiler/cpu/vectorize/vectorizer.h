// vectorization: the whole-function vectorizer, which maps work-items to the lanes of vectors. With
// interleaving, a packet has several vectors. See Karrenberg and Hack, "Whole-Function
// Vectorization", CGO 2011.
//
//   v = a[i];                       v = a[i..i+16];
//   if (v > 0) b[i] = v * k;   ->   if (any(m = v > 0)) store(b[i..i+16], v * splat(k), m);
//
// Lockstep is one of the execution orders that OpenCL allows, provided that no work-item waits for
// another in a loop (see cpu/item/waiting.h). Each instruction acts only for the active lanes, with
// one exception: an affine value is computed once, for the first lane, whether that is active or
// not. That computation drops its no-wrap flags (see analysis/unguarded.h), and a vector with no
// active lane gets a harmless address or divisor.
//
// It may lose to scalar code where gathers or divergent loops dominate. The planner decides that.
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

  // Builds the packet function from `item`, and consumes `item`. That must be a copy of the
  // work-item function with no private variables left. The packet function takes the same
  // parameters, and returns false if it gave up before it had any effect (see
  // loops/boundary_versioning.h). Barriers stay in it as calls.
  //
  // Uniform branches stay branches. The sides of a divergent branch run one after the other under
  // masks, and a side with no active lane is skipped. A divergent loop runs until its last lane has
  // left.
  llvm::Function* vectorize(llvm::Function& item, const PacketLayout& layout);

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
