// Brings a program's variables into the form that PTX allows.
#pragma once

#include <string>

namespace llvm {
class Module;
}  // namespace llvm

namespace heddle::compiler {

// PTX has no aliases of variables, so an exported alias gives its variable its name.
void exportVariables(llvm::Module& program);

// A program's own name for a variable may be one of PTX's, such as WARP_SZ.
void renamePrivateVariables(llvm::Module& program);

// LLVM forgets the padding of a vector of three components and of an integer of an odd width, so
// both are widened. It writes a lone half as a double, so that becomes its bits.
void repairInitializers(llvm::Module& program);

// LLVM writes a variable after all those that its initializer names, and gives up on a cycle. So
// this breaks each cycle with a stand-in, which `declareAhead` turns into a declaration.
void breakInitializerCycles(llvm::Module& program);
std::string declareAhead(std::string ptx);

}  // namespace heddle::compiler
