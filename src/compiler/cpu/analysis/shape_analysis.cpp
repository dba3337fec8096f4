#include "compiler/cpu/analysis/shape_analysis.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

#include <map>

#include "compiler/cpu/analysis/shape_rules.h"

namespace heddle::compiler {

using namespace llvm;

ShapeAnalysis::ShapeAnalysis(Function& function, const ControlFlow& flow, SimdLayout layout,
                             ArrayRef<Shape> parameters,
                             const DenseSet<const Instruction*>& varying)
    : flow_(flow), layout_(layout) {
  for (const Instruction* instruction : varying) {
    shapes_[instruction] = Shape::varying();
  }
  for (const Argument& parameter : function.args()) {
    const unsigned index = parameter.getArgNo();
    shapes_[&parameter] = index < parameters.size() ? parameters[index] : Shape::uniform();
  }
  for (const BasicBlock* block : flow.order()) {
    pending_.insert(flow.rank(block));
    stale_.insert_range(make_pointer_range(*block));
  }

  // The iteration terminates, since shapes start optimistic and only get weaker.
  while (!pending_.empty()) {
    const BasicBlock* block = flow.order()[pending_.extract(pending_.begin()).value()];
    for (const Instruction& instruction : *block) {
      if (stale_.erase(&instruction)) visit(instruction);
    }
  }
}

Shape ShapeAnalysis::of(const Value* value) const {
  if (isa<Instruction, Argument>(value)) return shapes_.lookup(value);

  const auto* constant = dyn_cast<ConstantInt>(value);
  if (constant && value->getType()->isIntegerTy() && constant->getBitWidth() <= 64) {
    return Shape::constant(constant->getSExtValue());
  }
  return Shape::uniform();
}

bool ShapeAnalysis::isConvergent(const BasicBlock* block) const {
  for (const Loop* loop = flow_.loops().getLoopFor(block); loop; loop = loop->getParentLoop()) {
    if (isDivergent(loop) || divergentBlocks_.contains(loop->getLoopPreheader())) return false;
  }
  return !divergentBlocks_.contains(block);
}

void ShapeAnalysis::print(raw_ostream& output) const {
  for (const BasicBlock* block : flow_.order()) {
    output << block->getName() << (isConvergent(block) ? ":\n" : ": divergent\n");
    for (const Instruction& instruction : *block) {
      output << instruction;
      if (!instruction.getType()->isVoidTy()) output << "  ; " << of(&instruction).describe();
      output << '\n';
    }
  }
}

void ShapeAnalysis::visit(const Instruction& instruction) {
  if (const auto* branch = dyn_cast<BranchInst>(&instruction)) {
    if (branch->isConditional() && !of(branch->getCondition()).isUniform()) {
      diverge(flow_.order()[flow_.rank(branch->getParent())]);
    }
    return;
  }
  if (instruction.getType()->isVoidTy()) return;

  const auto* phi = dyn_cast<PHINode>(&instruction);
  Shape shape =
      phi ? ofPhi(*phi)
          : shapeFromOperands(instruction, layout_, [&](auto* value) { return of(value); });
  Shape& known = shapes_[&instruction];
  shape = algebraOf(*instruction.getType(), layout_).join(known, std::move(shape));
  if (shape == known) return;

  known = std::move(shape);
  for (const User* user : instruction.users()) {
    const auto* dependent = cast<Instruction>(user);
    if (stale_.insert(dependent).second) pending_.insert(flow_.rank(dependent->getParent()));
  }
}

Shape ShapeAnalysis::ofPhi(const PHINode& phi) const {
  const ShapeAlgebra algebra = algebraOf(*phi.getType(), layout_);
  Shape shape;
  for (const Value* incoming : phi.incoming_values()) {
    // An undefined input is compatible with any shape.
    if (!isa<PoisonValue>(incoming)) shape = algebra.join(std::move(shape), of(incoming));
  }
  if (shape.kind == Shape::Kind::Unknown) shape = Shape::uniform();
  if (!isDivergentJoin(phi.getParent())) return shape;

  // Lanes that took different paths rarely end up with the same value, so only a stride is worth
  // keeping as a guess.
  return shape.hasFlatOffsets(layout_) ? Shape::varying() : algebra.likely(std::move(shape));
}

void ShapeAnalysis::markJoin(const BasicBlock* block) {
  if (!joins_.insert(block).second) return;
  stale_.insert_range(make_pointer_range(block->phis()));
  pending_.insert(flow_.rank(block));
}

// Follows both sides of a divergent branch until they reconverge. Each node is labelled with the
// last node that all paths to it from the branch have in common. A node that two different labels
// reach is a divergent join.
void ShapeAnalysis::diverge(BasicBlock* branch) {
  if (!divergentBranches_.insert(branch).second) return;

  const Loop* level = flow_.loops().getLoopFor(branch);
  std::map<unsigned, const BasicBlock*> frontier;
  bool leavesBody = false;
  const auto reach = [&](const BasicBlock* node, const BasicBlock* label) {
    if (ControlFlow::isEnd(node, level)) {
      leavesBody = true;
      return;
    }
    const auto [entry, isNew] = frontier.try_emplace(flow_.rank(node), label);
    if (isNew || entry->second == label) return;
    entry->second = node;
    markJoin(node);
  };

  for (const BasicBlock* side : flow_.successors(branch, level)) {
    reach(side, side);
  }
  while (frontier.size() > (leavesBody ? 0 : 1)) {
    const auto [rank, label] = *frontier.begin();
    frontier.erase(frontier.begin());

    BasicBlock* node = flow_.order()[rank];
    divergentBlocks_.insert(node);
    if (flow_.dominators().dominates(flow_.dominators()[node]->getIDom()->getBlock(), branch)) {
      losing_.insert(node);
    }
    for (const BasicBlock* next : flow_.successors(node, level)) {
      reach(next, label);
    }
  }

  if (leavesBody) {
    divergentLoops_.insert(level);
    markJoin(level->getUniqueExitBlock());
  }
}

}  // namespace heddle::compiler
