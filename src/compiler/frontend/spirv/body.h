#pragma once

#include "compiler/frontend/spirv/operation.h"

namespace heddle::compiler::spirv {

// Translates an instruction within a block that is not about control flow. Returns null for a hint.
llvm::Value* translateInBody(const Operation& operation);

}  // namespace heddle::compiler::spirv
