#pragma once

#include "compiler/cpu/item/work_item.h"

namespace heddle::compiler {

// Replaces the primitives that ask about the launch, such as for an id or a size, by parameters, or
// by constants where `item` knows them. `function` is the item's own or one of its callees.
void answerQueries(llvm::Function& function, const WorkItem& item, unsigned subGroupSize);

}  // namespace heddle::compiler
