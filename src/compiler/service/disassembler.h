#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace heddle::compiler {

// Returns a listing of the functions in a shared object that this process has built.
std::string disassemble(std::span<const std::uint8_t> elf);

}  // namespace heddle::compiler
