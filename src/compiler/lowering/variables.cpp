#include "compiler/lowering/variables.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

#include "compiler/build_error.h"
#include "compiler/lowering/address_space.h"

namespace heddle::compiler {

using namespace llvm;

void bindVariables(Module& program, const protocol::VariantT* variant,
                   protocol::ExecutableT& executable) {
  for (GlobalVariable& variable : make_early_inc_range(program.globals())) {
    if (variable.getName().starts_with("llvm.")) variable.eraseFromParent();
  }
  for (GlobalObject& object : program.global_objects()) {
    if (object.isDeclaration()) continue;
    object.setComdat(nullptr);
    object.setLinkage(GlobalValue::InternalLinkage);
  }

  const DataLayout& layout = program.getDataLayout();
  for (GlobalVariable& variable : program.globals()) {
    if (variable.isDeclaration() || variable.getAddressSpace() != kGlobalSpace) continue;
    // The address of a constant can be kept in a variable, but its content is the same everywhere.
    executable.variables_size += layout.getTypeAllocSize(variable.getValueType());
    if (variable.isConstant()) continue;

    const std::size_t index = executable.variables.size();
    variable.setName("heddle.variable." + Twine(index));
    executable.variables.push_back(variable.getName().str());
    if (variant == nullptr) {
      variable.setLinkage(GlobalValue::ExternalLinkage);
      variable.setVisibility(GlobalValue::ProtectedVisibility);
    } else {
      Constant* address = ConstantInt::get(Type::getInt64Ty(program.getContext()),
                                           variant->variable_addresses.at(index));
      variable.replaceAllUsesWith(ConstantExpr::getIntToPtr(address, variable.getType()));
    }
  }
}

void requireVariables(const Module& program) {
  for (const GlobalVariable& variable : program.globals()) {
    if (variable.isDeclaration() && variable.isConstantUsed()) {
      throw BuildError("undefined variable '" + variable.getName().str() + "'");
    }
  }
}

}  // namespace heddle::compiler
