// Generating machine code is the longest stage of a large build, and the one that functions go
// through independently. So a large program is cut into pieces, which share the cores.
#pragma once

#include <llvm/ADT/SmallString.h>

#include <vector>

namespace llvm {
class Module;
}

namespace heddle::compiler {

class Target;

using ObjectFile = llvm::SmallString<0>;

// The pieces depend on the module alone, so that any machine builds the same code.
std::vector<ObjectFile> generateObjects(llvm::Module& module, const Target& target);

}  // namespace heddle::compiler
