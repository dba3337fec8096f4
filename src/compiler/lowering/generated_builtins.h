// The families of built-ins whose name says all about them, and which are too many to store:
// conversions, vector loads and stores, and shuffles.
#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler {

// Gives the declaration a body if it is one of those.
bool generateBuiltin(llvm::Function& declaration);

}  // namespace heddle::compiler
