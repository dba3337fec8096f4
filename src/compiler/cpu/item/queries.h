#pragma once

#include "compiler/cpu/item/work_item.h"

namespace heddle::compiler {

// Replaces the primitives that query the launch, such as ids and sizes, by parameters, or by
// constants where `item` knows them. `function` is the work-item function or one of its callees.
void answerQueries(llvm::Function& function, const WorkItem& item, unsigned subGroupSize);

}  // namespace heddle::compiler
