#pragma once

#include "compiler/cpu/item/work_item.h"

namespace heddle::compiler {

// Gives the item its own copy of each function that it really calls. A copy has the form of a
// work-item: it takes the item's first parameters before its own, and asks no primitive about the
// launch.
void adoptCallees(const WorkItem& item, unsigned subGroupSize);

}  // namespace heddle::compiler
