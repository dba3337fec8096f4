#include "compiler/lowering/loop_bounds.h"

#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/support/loop_facts.h"
#include "compiler/support/primitives.h"
#include "compiler/support/slicing.h"

namespace heddle::compiler {
namespace {

using namespace llvm;
using protocol::LoopBounds;

// A loop nest with no more iterations than this counts as straight-line code.
constexpr unsigned kShortNest = 64;

bool isShortNest(const Loop& loop, LoopFacts& facts, unsigned limit = kShortNest) {
  const unsigned iterations = facts.maxTripCount(loop);
  return iterations != 0 && iterations <= limit && all_of(loop, [&](const Loop* inner) {
           return isShortNest(*inner, facts, limit / iterations);
         });
}

// This looks at back edges, since an irreducible cycle is not an llvm::Loop.
SmallVector<BasicBlock*> latchesOfLongLoops(Function& kernel) {
  SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> backEdges;
  FindFunctionBackedges(kernel, backEdges);
  if (backEdges.empty()) return {};

  LoopFacts facts(kernel);
  SmallVector<BasicBlock*> latches;
  for (const auto& [latch, header] : backEdges) {
    const Loop* loop = facts.loops.getLoopFor(header);
    const bool isNatural = loop != nullptr && loop->getHeader() == header && loop->contains(latch);
    if (!isNatural || !isShortNest(*loop, facts)) latches.push_back(const_cast<BasicBlock*>(latch));
  }
  return latches;
}

// A copy of unknown size contains a loop, and a function that was not inlined may do so.
bool mayHideLoop(const Instruction& instruction) {
  if (const auto* copy = dyn_cast<MemIntrinsic>(&instruction)) {
    return !isa<Constant>(copy->getLength());
  }
  const auto* call = dyn_cast<CallInst>(&instruction);
  const Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  return callee != nullptr && !callee->isDeclaration();
}

bool isNeverWritten(const Value& pointer) {
  return all_of(pointer.users(), [](const User* user) {
    return isa<LoadInst>(user) ||
           (isa<GetElementPtrInst, AddrSpaceCastInst>(user) && isNeverWritten(*user));
  });
}

// Reading a by-value struct that is never written counts as using an argument, not as reading data.
bool readsData(const Value* value) {
  if (const auto* load = dyn_cast<LoadInst>(value)) {
    const auto* argument = dyn_cast<Argument>(getUnderlyingObject(load->getPointerOperand()));
    return argument == nullptr || !argument->hasByValAttr() || !isNeverWritten(*argument);
  }
  const Primitive primitive = primitiveOf(*value);
  if (primitive != Primitive::None) return primitive == Primitive::HostCall;
  const auto* instruction = dyn_cast<Instruction>(value);
  return instruction != nullptr && instruction->mayReadFromMemory();
}

}  // namespace

void describeLoopBounds(Function& kernel, protocol::KernelT& description) {
  description.loop_bounds = LoopBounds::Data;
  if (any_of(instructions(kernel), mayHideLoop)) return;

  const SmallVector<BasicBlock*> latches = latchesOfLongLoops(kernel);
  if (latches.empty()) {
    description.loop_bounds = LoopBounds::Short;
    return;
  }

  PostDominatorTree postDominators(kernel);
  const Slice control = sliceControlOf(latches, postDominators);
  if (any_of(control, readsData)) return;

  description.loop_bounds = LoopBounds::Launch;
  for (const Argument& argument : kernel.args()) {
    description.arguments[argument.getArgNo()]->bounds_loops = control.contains(&argument);
  }
}

}  // namespace heddle::compiler
