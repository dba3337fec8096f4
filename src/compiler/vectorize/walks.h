// A loop may walk through a string or a row that begins elsewhere in each lane, which takes a
// gather in each step. Fetching 16 bytes for each lane costs no more, and serves several steps.
#pragma once

#include "compiler/lowering/loop_facts.h"
#include "compiler/vectorize/access_groups.h"
#include "compiler/vectorize/plan.h"

namespace heddle::compiler {

// Windows lengthen the build, so only a variant has them.
inline bool mayHaveWindows(const WorkItem& item) {
  return item.isHot && !item.wideAddressing && item.optimizations->allows("gather-coalescing");
}

// How many steps one fetch would serve, if `load` is such a walk. Otherwise 0.
unsigned stepsPerWindow(llvm::LoadInst& load, const ShapeAnalysis& shapes,
                        const AccessGroups& groups, LoopFacts& facts);

// Reads ahead only within a page, and only what the loop does not write.
unsigned readWalksThroughWindows(llvm::Function& item, const WorkItem& facts, const PassPlan& plan);

}  // namespace heddle::compiler
