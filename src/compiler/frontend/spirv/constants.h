#pragma once

#include "compiler/frontend/spirv/translation.h"

namespace heddle::compiler::spirv {

// Translates a constant, a specialization constant or an OpUndef at module scope.
llvm::Constant* translateConstant(Translation& translation, const Instruction& instruction);

// Gives zero where LLVM would fold to poison and SPIR-V promises some value, as for a shift by too
// much.
llvm::Constant* foldFully(llvm::Constant* value, const llvm::DataLayout& layout);

}  // namespace heddle::compiler::spirv
