// Rewrites the instructions that NVIDIA's assembler takes otherwise than LLVM means them.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace heddle::compiler {

std::string repairPtx(llvm::StringRef ptx);

}  // namespace heddle::compiler
