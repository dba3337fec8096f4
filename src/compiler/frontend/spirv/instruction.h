// One instruction of a module that nobody has validated, so each access is checked.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/Twine.h>

#include "compiler/frontend/spirv/grammar.h"

namespace heddle::compiler::spirv {

using Id = std::uint32_t;

struct Instruction {
  unsigned opcode = spv::OpNop;
  // These are 0 if the instruction has none.
  Id type = 0;
  Id result = 0;
  // The words after those two.
  llvm::ArrayRef<std::uint32_t> operands;
  // Its offset in the module, in bytes.
  std::size_t offset = 0;

  std::uint32_t operator[](std::size_t index) const;
  // The string that starts at `index`. It takes `size() / 4 + 1` words.
  std::string text(std::size_t index) const;

  // These throw InvalidInput, with a message that names the instruction.
  [[noreturn]] void fail(const llvm::Twine& reason) const;
  void require(bool condition, const llvm::Twine& reason) const {
    if (!condition) fail(reason);
  }
};

}  // namespace heddle::compiler::spirv
