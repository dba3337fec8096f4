// The arguments, and the members of by-value structs, that a variant takes as constants.
#pragma once

#include "compiler/cpu/item/work_item.h"

namespace heddle::compiler {

// Lists in `description` what is worth fixing. Members are seen best once the item is simplified.
void findFixableArguments(const llvm::Function& kernel, protocol::KernelT& description);
void findFixableMembers(const WorkItem& item, protocol::KernelT& description);

// Returns the variant's value for an argument, or null.
llvm::Constant* fixedValue(const llvm::Argument& argument, const protocol::VariantT& variant);

// Replaces the loads of fixed members. The item never writes to the struct that it is passed, but
// to a copy. Unrolling may bring more such loads to light. Returns whether there were any.
bool fixMembers(const WorkItem& item, const protocol::VariantT& variant);

}  // namespace heddle::compiler
