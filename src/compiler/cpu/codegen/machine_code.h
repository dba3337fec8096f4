// Parallel code generation. This is the longest stage of a large build, and functions go through it
// independently. So a large program is split into pieces, which are compiled on all cores.
#pragma once

#include <llvm/ADT/SmallString.h>

#include <vector>

namespace llvm {
class Module;
}

namespace heddle::compiler {

class Target;

using ObjectFile = llvm::SmallString<0>;

// The split depends only on the module, not on the core count, so every machine builds the same
// code.
std::vector<ObjectFile> generateObjects(llvm::Module& module, const Target& target);

}  // namespace heddle::compiler
