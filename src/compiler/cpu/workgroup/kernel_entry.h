// Writes a kernel's exported entry point, which unpacks the block of arguments.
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

// Writes the exported entry, and returns the still empty body that it calls. They are separate
// functions because only a parameter can carry LLVM's `noalias` attribute.
llvm::Function* declareBody(const WorkItem& item, protocol::KernelT& description);

}  // namespace heddle::compiler
