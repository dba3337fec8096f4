#pragma once

#include "compiler/cpu/item/work_item.h"

namespace heddle::compiler {

// Gives the work-item function its own copy of each callee that was not inlined. A copy takes the
// parameters below kFirstArgument before its own, and reads ids and sizes from them instead of
// calling primitives.
void adoptCallees(const WorkItem& item, unsigned subGroupSize);

}  // namespace heddle::compiler
