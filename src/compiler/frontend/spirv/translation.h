// The state of one module's translation: what each id has become.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "compiler/frontend/spirv/reader.h"
#include "compiler/frontend/spirv/types.h"

namespace heddle::compiler::spirv {

class Translation {
 public:
  Translation(const Index& index, llvm::Module& module, const Options& options);

  // The value of an instruction in the current function, or else of one at module scope, which is
  // translated on its first use.
  llvm::Value* valueOf(Id id, const Instruction& user);
  llvm::Constant* constantOf(Id id, const Instruction& user);
  std::uint64_t numberOf(Id id, const Instruction& user);
  llvm::Function& functionOf(Id id, const Instruction& user);

  // A new variable in the current function.
  llvm::AllocaInst* allocate(llvm::Type* type);

  // A use of a value in another block than the one that defines it.
  struct DistantUse {
    const Instruction* user;
    Id id;
    const llvm::BasicBlock* definedIn;
    const llvm::BasicBlock* usedIn;
  };

  struct FunctionState {
    std::unordered_map<Id, llvm::Value*> values;
    std::vector<DistantUse> distantUses;
  };

  const Index& index;
  const Options& options;
  llvm::Module& module;
  Types types;
  llvm::IRBuilder<> builder;
  FunctionState function;

 private:
  std::unordered_map<Id, llvm::Constant*> constants_;
  unsigned nesting_ = 0;
};

}  // namespace heddle::compiler::spirv
