// if-conversion: turns short data-dependent branches into selects. Masked code runs both sides of a
// branch anyway, unless a test finds that no lane takes one. For a few instructions that test costs
// more than it saves, and is hard to predict.
//
//   if (c) x = a + b;   ->   t = a + b; x = c ? t : x;
//
// A side then runs for work-items that did not take it, so it must hold only arithmetic that cannot
// trap and touches no memory. If that yields poison, the select discards it. It loses if a side is
// almost never taken.
//
// See Allen, Kennedy, Porterfield and Warren, "Conversion of Control Dependence to Data
// Dependence", POPL 1983.
#pragma once

#include "compiler/cpu/analysis/packet_layout.h"
#include "compiler/cpu/target/tuning.h"

namespace heddle::compiler {

class Optimizer;

// Returns the number of branches converted. `function` has normalized control flow, before and
// after.
unsigned ifConvertShortBranches(llvm::Function& function, const WorkItem& item,
                                const PacketLayout& packet, const Tuning& tuning,
                                Optimizer& optimizer);

}  // namespace heddle::compiler
