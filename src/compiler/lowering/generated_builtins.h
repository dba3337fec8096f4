// Generates the built-ins whose names specify them fully, and which are too many to keep in the
// library: conversions, vector loads and stores, and shuffles.
#pragma once

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace heddle::compiler {

// Gives the declaration a body if it is one of those built-ins. Returns whether it did.
bool generateBuiltin(llvm::Function& declaration);

// Expands casts from double to half inline, since LLVM would call a helper once for each lane.
void expandDoubleToHalf(llvm::Module& module);

}  // namespace heddle::compiler
