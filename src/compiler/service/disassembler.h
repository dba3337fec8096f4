#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace heddle::compiler {

// The functions of a shared object that this process has built, as text.
std::string disassemble(std::span<const std::uint8_t> elf);

}  // namespace heddle::compiler
