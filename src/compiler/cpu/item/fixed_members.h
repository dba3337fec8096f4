// The members of by-value structs that a variant takes as constants.
#pragma once

#include "compiler/cpu/item/work_item.h"

namespace heddle::compiler {

// Lists in `description` those that are worth fixing. They are seen best once the item is
// simplified.
void findFixableMembers(const WorkItem& item, protocol::KernelT& description);

// Replaces the loads of fixed members. The item never writes to the struct that it is passed, but
// to a copy. Unrolling may bring more such loads to light. Returns whether there were any.
bool fixMembers(const WorkItem& item, const protocol::VariantT& variant);

}  // namespace heddle::compiler
