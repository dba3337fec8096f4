// The source lines in a module's debug information, from OpLine or from DebugLine. Types, scopes
// and variables are not read.
#pragma once

#include <llvm/IR/DIBuilder.h>

#include "compiler/frontend/spirv/translation.h"

namespace heddle::compiler::spirv {

// The name of the set that an OpExtInst is from.
std::string instructionSetOf(const Index& index, const Instruction& instruction);
// Whether the set's instructions only describe the program.
bool isNonSemantic(std::string_view set);

class Lines {
 public:
  explicit Lines(Translation& translation);

  // These keep the location of the translation's builder up to date. `note` returns whether the
  // instruction is about lines.
  void enterFunction(llvm::Function& function, const Instruction& header);
  void enterBlock();
  bool note(const Instruction& instruction);

  void finish();

 private:
  struct Place {
    // The OpString that names the file. It is 0 where the lines stop.
    Id file = 0;
    unsigned line = 0;
    unsigned column = 0;
  };

  std::optional<Place> placeSetBy(const Instruction& instruction);
  std::optional<Place> firstPlaceIn(llvm::ArrayRef<Instruction> instructions);
  llvm::DIFile* fileOf(Id name, const Instruction& user);

  Translation& translation_;
  llvm::DIBuilder debug_;
  // Both are null if the module has no lines.
  llvm::DICompileUnit* unit_ = nullptr;
  llvm::DISubprogram* function_ = nullptr;
};

}  // namespace heddle::compiler::spirv
