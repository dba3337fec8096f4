#include "compiler/frontend/spirv/instruction.h"

#include <llvm/Support/FormatVariadic.h>

#include "compiler/support/build_error.h"

namespace heddle::compiler::spirv {

std::uint32_t Instruction::operator[](std::size_t index) const {
  require(index < operands.size(), "it has too few operands");
  return operands[index];
}

std::string Instruction::text(std::size_t index) const {
  std::string characters;
  for (;; ++index) {
    const std::uint32_t word = (*this)[index];
    for (unsigned shift = 0; shift < 32; shift += 8) {
      const auto character = static_cast<char>(word >> shift);
      if (character == '\0') return characters;
      characters += character;
    }
  }
}

void Instruction::fail(const llvm::Twine& reason) const {
  const std::string assignment = result == 0 ? "" : llvm::formatv("%{0} = ", result).str();
  throw InvalidInput(llvm::formatv("invalid SPIR-V at offset {0:x}, {1}Op{2}: {3}", offset,
                                   assignment, nameOf("Op", opcode), reason.str()));
}

}  // namespace heddle::compiler::spirv
