#include "compiler/cpu/analysis/divergent_barriers.h"

#include <llvm/ADT/SetVector.h>

#include "compiler/cpu/analysis/shape_analysis.h"
#include "compiler/support/control_flow.h"
#include "compiler/support/primitives.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

using Blocks = SmallSetVector<BasicBlock*, 16>;

class Rejoins {
 public:
  Rejoins(const WorkItem& item, const PacketLayout& packet)
      : flow_(*item.function),
        shapes_(*item.function, flow_, packet.simd, parameterShapes(item, packet)) {
    for (const Instruction* barrier : callsTo(Primitive::Barrier, *item.function)) {
      barriers_.insert(barrier->getParent());
    }
  }

  bool exist() const {
    return any_of(flow_.loops().getLoopsInPreorder(),
                  [&](const Loop* loop) { return afterExit(*loop); }) ||
           any_of(flow_.order(), [&](BasicBlock* block) { return afterBackEdge(*block); });
  }

 private:
  // Extends `reached` along all paths, up to and with the blocks at which they stop.
  static Blocks follow(Blocks reached, function_ref<bool(const BasicBlock*)> stops) {
    for (std::size_t next = 0; next < reached.size(); ++next) {
      if (!stops(reached[next])) reached.insert_range(successors(reached[next]));
    }
    return reached;
  }

  bool hasBarrier(const BasicBlock* block) const { return barriers_.contains(block); }

  Blocks upToBarriers(Blocks starts) const {
    return follow(std::move(starts), [&](const BasicBlock* block) { return hasBarrier(block); });
  }

  bool afterExit(const Loop& loop) const {
    if (loop.isOutermost() || !shapes_.isDivergent(&loop)) return false;
    SmallVector<BasicBlock*> exits;
    loop.getExitBlocks(exits);
    return any_of(upToBarriers({exits.begin(), exits.end()}), [&](const BasicBlock* block) {
      return hasBarrier(block) && loop.contains(block);
    });
  }

  bool afterBackEdge(BasicBlock& fork) const {
    const Loop* loop = flow_.loops().getLoopFor(&fork);
    const auto* branch = dyn_cast<BranchInst>(fork.getTerminator());
    if (loop == nullptr || branch == nullptr || branch->isUnconditional() ||
        shapes_.of(branch->getCondition()).isUniform())
      return false;

    const auto hasEnded = [&](const BasicBlock* block) {
      return block == flow_.reconvergence(&fork) || ControlFlow::isEnd(block, loop);
    };
    const Blocks sides(succ_begin(&fork), succ_end(&fork));
    Blocks apart = follow(sides, hasEnded);
    apart.remove_if([&](const BasicBlock* block) { return hasEnded(block) || !hasBarrier(block); });
    if (apart.empty()) return false;

    // Some lanes would run those barriers now. Can others come to one first in a later iteration?
    const Blocks free = upToBarriers(sides);
    for (; loop != nullptr; loop = loop->getParentLoop()) {
      if (!free.contains(loop->getHeader())) continue;
      const std::array header{loop->getHeader()};
      if (any_of(upToBarriers({header.begin(), header.end()}),
                 [&](BasicBlock* block) { return apart.contains(block); }))
        return true;
    }
    return false;
  }

  ControlFlow flow_;
  ShapeAnalysis shapes_;
  DenseSet<const BasicBlock*> barriers_;
};

}  // namespace

bool mayRejoinAtBarrier(const WorkItem& item, const PacketLayout& packet) {
  return Rejoins(item, packet).exist();
}

}  // namespace heddle::compiler
