// A module's instructions, with what the module says about each id.
#pragma once

#include <unordered_map>

#include "compiler/frontend/spirv/instruction.h"
#include "protocol/spirv.h"

namespace heddle::compiler::spirv {

struct Linkage {
  std::string name;
  // A spv::LinkageType.
  unsigned kind;
};

class Index {
 public:
  // It points into `module`.
  explicit Index(const protocol::SpirvModule& module);

  llvm::ArrayRef<Instruction> instructions() const { return instructions_; }
  // Those before the first function.
  llvm::ArrayRef<Instruction> declarations() const { return declarations_; }
  bool isDeclaration(const Instruction& instruction) const {
    return &instruction < declarations_.end();
  }
  // From after `function` up to its OpFunctionEnd.
  llvm::ArrayRef<Instruction> contentsOf(const Instruction& function) const;

  // Fails in the name of `user` if `id` has no definition, or one of another opcode.
  const Instruction& definition(Id id, const Instruction& user) const;
  const Instruction& definition(Id id, const Instruction& user, unsigned opcode) const;

  // Returns the OpDecorate, whose own operands start at index 2, or null. With `first`, the first
  // of those must have that value.
  const Instruction* decoration(Id id, unsigned kind,
                                std::optional<std::uint32_t> first = std::nullopt) const;
  std::optional<Linkage> linkage(Id id) const;
  // Of the functions or variables that share a name for the linker, one stands for all. Any other
  // id stands for itself.
  Id resolve(Id id) const;
  // Its OpName, or else its name for the linker. It may be empty.
  std::string name(Id id) const;
  // Whether Khronos's translator or LLVM's back end has made the module.
  bool isFromLlvm() const { return generator_ == 6 || generator_ == 43; }

 private:
  void joinContinuations();
  void note(const Instruction& instruction);
  void resolveNamesakes();

  unsigned generator_;
  std::vector<Instruction> instructions_;
  // The operands of those that are continued.
  std::unordered_map<const Instruction*, std::vector<std::uint32_t>> longOperands_;
  llvm::ArrayRef<Instruction> declarations_;
  std::unordered_map<Id, const Instruction*> definitions_;
  std::unordered_map<Id, const Instruction*> names_;
  std::unordered_multimap<Id, const Instruction*> decorations_;
  std::unordered_multimap<Id, Id> decorationGroups_;
  std::unordered_map<Id, Id> resolved_;
};

}  // namespace heddle::compiler::spirv
