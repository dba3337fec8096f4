#pragma once

#include <cstdint>
#include <vector>

namespace llvm {
class Module;
}

namespace heddle::compiler {

class Target;

// Generates code and links it into an ELF shared object that names only the libraries it calls.
std::vector<std::uint8_t> emitSharedObject(llvm::Module& module, const Target& target);

}  // namespace heddle::compiler
