#pragma once

#include "compiler/cpu/item/work_item.h"

namespace heddle::compiler {

// The parameters of a kernel's body: those of protocol::KernelEntry, with the arguments unpacked.
enum BodyParameter : unsigned {
  kBodyLaunch,
  kBodyLocalMemory,
  kBodyPrivateMemory,
  kBodyFirstGroup,
  kBodyEndGroup,
  kBodyFirstArgument,
};

// Writes the exported entry, and returns the empty function that it calls. Only a parameter can
// tell LLVM that a pointer has no alias, which is why there are two.
llvm::Function* declareBody(const WorkItem& item, protocol::KernelT& description);

}  // namespace heddle::compiler
