#pragma once

#include <cstdint>
#include <vector>

namespace llvm {
class Module;
}

namespace heddle::compiler {

class Target;

// Generates code and links it into an ELF shared object for devices/cpu/loader.h. Only functions of
// SLEEF and of the C library stay undefined.
std::vector<std::uint8_t> emitSharedObject(llvm::Module& module, const Target& target);

}  // namespace heddle::compiler
