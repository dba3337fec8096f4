#include "compiler/frontend/handle_casts.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace heddle::compiler {

llvm::Value* handleBits(llvm::IRBuilderBase& builder, llvm::Value* handle, llvm::Type* type) {
  // Each pair of types gets its own name, so that modules can be linked without a clash.
  std::string name;
  llvm::raw_string_ostream(name) << "__heddle_cast." << *handle->getType() << '.' << *type;

  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  return builder.CreateCall(module.getOrInsertFunction(name, type, handle->getType()), handle);
}

void repairHandleComparisons(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (!llvm::isa<llvm::ICmpInst>(instruction)) continue;
      if (!instruction.getOperand(0)->getType()->isTargetExtTy()) continue;

      llvm::IRBuilder<> builder(&instruction);
      for (llvm::Use& operand : instruction.operands()) {
        operand = handleBits(builder, operand, builder.getInt64Ty());
      }
    }
  }
}

}  // namespace heddle::compiler
