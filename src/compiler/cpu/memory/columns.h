#pragma once

#include "compiler/cpu/item/work_item.h"

namespace heddle::compiler {

// For group-swizzling, which changes only the order of groups. OpenCL promises none, but a kernel
// that orders memory or calls the host may count on one, and gets false.
//
// Whether the item's loops read for a whole column of the grid what they read for one of its
// work-items, and nothing for that one alone. A matrix product does so with its second factor.
bool rereadsColumns(const WorkItem& item);

}  // namespace heddle::compiler
