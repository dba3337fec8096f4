#pragma once

#include "compiler/frontend/spirv/translation.h"

namespace heddle::compiler::spirv {

// Translates a constant, a specialization constant or an OpUndef at module scope.
llvm::Constant* translateConstant(Translation& translation, const Instruction& instruction);

// LLVM folds to poison where SPIR-V promises some value, as for a shift by too much.
llvm::Constant* withoutPoison(llvm::Constant* folded);

}  // namespace heddle::compiler::spirv
