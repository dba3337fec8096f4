// if-conversion: under masks both sides of a branch run anyway, unless a test finds that no lane
// takes one. For a few instructions that test costs more than it saves, and the data makes it hard
// to predict.
//
// A side may then run for work-items that did not take it, so it must hold only arithmetic that
// cannot trap and touches no memory. If that gives poison, the select discards it.
#pragma once

#include "compiler/cpu/analysis/packet_layout.h"
#include "compiler/cpu/target/tuning.h"

namespace heddle::compiler {

class Optimizer;

// Turns branches on data into selects, where their sides are short and have no effects. Returns how
// many. `function` has normalized control flow, before and after.
unsigned ifConvertShortBranches(llvm::Function& function, const WorkItem& item,
                                const PacketLayout& packet, const Tuning& tuning,
                                Optimizer& optimizer);

}  // namespace heddle::compiler
