#pragma once

#include "compiler/frontend/spirv/translation.h"

namespace heddle::compiler::spirv {

// Translates a constant, a specialization constant or an OpUndef at module scope.
llvm::Constant* translateConstant(Translation& translation, const Instruction& instruction);

}  // namespace heddle::compiler::spirv
