#include "compiler/cpu/analysis/divergent_barriers.h"

#include <llvm/ADT/SetVector.h>

#include "compiler/cpu/analysis/shape_analysis.h"
#include "compiler/support/control_flow.h"
#include "compiler/support/primitives.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

bool isReenteredFirst(const Loop& loop, const DenseSet<const BasicBlock*>& barriers) {
  SmallVector<BasicBlock*> exits;
  loop.getExitBlocks(exits);
  SmallSetVector<BasicBlock*, 16> reached(exits.begin(), exits.end());
  for (std::size_t next = 0; next < reached.size(); ++next) {
    BasicBlock* block = reached[next];
    if (!barriers.contains(block)) {
      reached.insert_range(successors(block));
    } else if (loop.contains(block)) {
      return true;
    }
  }
  return false;
}

}  // namespace

bool mayRejoinAtBarrier(const WorkItem& item, const PacketLayout& packet) {
  const ControlFlow flow(*item.function);
  DenseSet<const BasicBlock*> barriers;
  for (const Instruction* barrier : callsTo(Primitive::Barrier, *item.function)) {
    barriers.insert(barrier->getParent());
  }

  const ShapeAnalysis shapes(*item.function, flow, packet.simd, parameterShapes(item, packet));
  return any_of(flow.loops().getLoopsInPreorder(), [&](const Loop* loop) {
    return !loop->isOutermost() && shapes.isDivergent(loop) && isReenteredFirst(*loop, barriers);
  });
}

}  // namespace heddle::compiler
