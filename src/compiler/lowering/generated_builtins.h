// The families of built-ins whose name says all about them, and which are too many to store:
// conversions, vector loads and stores, and shuffles.
#pragma once

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace heddle::compiler {

// Gives the declaration a body if it is one of those.
bool generateBuiltin(llvm::Function& declaration);

// Spells out the casts from double to half, for which LLVM would call a helper once for each lane.
void expandDoubleToHalf(llvm::Module& module);

}  // namespace heddle::compiler
