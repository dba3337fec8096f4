// How OpenCL C spells LLVM's scalar and vector types.
#pragma once

#include <string>

namespace llvm {
class Type;
}

namespace heddle::compiler {

// Such as "uint4".
std::string typeName(const llvm::Type& type, bool isSigned);

// The same as part of a mangled name, such as "Dv4_j". Empty if OpenCL C has no such type.
std::string mangledType(const llvm::Type& type, bool isSigned);

}  // namespace heddle::compiler
