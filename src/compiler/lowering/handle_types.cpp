#include "compiler/lowering/handle_types.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

#include "compiler/support/address_space.h"
#include "compiler/support/type_mapper.h"

namespace heddle::compiler {
namespace {

llvm::Type* representation(llvm::Type* type) {
  const auto* handle = llvm::dyn_cast<llvm::TargetExtType>(type);
  if (handle == nullptr) return type;
  if (handle->getName() == "spirv.Image" || handle->getName() == "spirv.Pipe") {
    return llvm::PointerType::get(type->getContext(), kGlobalSpace);
  }
  return llvm::Type::getInt64Ty(type->getContext());
}

bool mentionsHandle(llvm::Instruction& instruction, TypeMapper& types) {
  if (auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
    return types.changes(slot->getAllocatedType());
  }
  if (auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction)) {
    return types.changes(address->getSourceElementType());
  }
  return types.changes(instruction.getType()) ||
         llvm::any_of(instruction.operand_values(),
                      [&](llvm::Value* operand) { return types.changes(operand->getType()); });
}

// Attributes such as `byval` name a type.
template <typename FunctionOrCall>
void remapAttributes(FunctionOrCall& holder, TypeMapper& types) {
  llvm::AttributeList list = holder.getAttributes();
  for (const unsigned index : list.indexes()) {
    for (const llvm::Attribute attribute : holder.getAttributes().getAttributes(index)) {
      if (!attribute.isTypeAttribute()) continue;
      list = list.replaceAttributeTypeAtIndex(holder.getContext(), index, attribute.getKindAsEnum(),
                                              types.remapType(attribute.getValueAsType()));
    }
  }
  holder.setAttributes(list);
}

void changeSignature(llvm::Function& old, llvm::FunctionType* type) {
  auto* function = llvm::Function::Create(type, old.getLinkage(), old.getAddressSpace());
  old.getParent()->getFunctionList().insert(old.getIterator(), function);
  function->takeName(&old);
  function->copyAttributesFrom(&old);
  function->setComdat(old.getComdat());
  function->copyMetadata(&old, 0);
  function->splice(function->begin(), &old);

  for (auto [from, to] : llvm::zip(old.args(), function->args())) {
    to.takeName(&from);
    from.mutateType(to.getType());
    from.replaceAllUsesWith(&to);
  }
  old.replaceAllUsesWith(function);
  old.eraseFromParent();
}

}  // namespace

llvm::Type* withoutHandles(llvm::Type* type) {
  return TypeMapper(representation).remapType(type);
}

void lowerHandleTypes(llvm::Module& module) {
  TypeMapper types(representation);

  // Collect these before anything changes, while a handle can still be told from an integer.
  std::vector<llvm::Instruction*> affected;
  for (llvm::Function& function : module) {
    remapAttributes(function, types);
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (mentionsHandle(instruction, types)) affected.push_back(&instruction);
      if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) remapAttributes(*call, types);
    }
  }

  for (llvm::Function& function : llvm::make_early_inc_range(module)) {
    auto* type = llvm::cast<llvm::FunctionType>(types.remapType(function.getFunctionType()));
    if (type != function.getFunctionType()) changeSignature(function, type);
  }

  llvm::ValueToValueMapTy values;
  llvm::ValueMapper mapper(values, llvm::RF_IgnoreMissingLocals | llvm::RF_NoModuleLevelChanges,
                           &types);
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (variable.hasInitializer() && types.changes(variable.getValueType())) {
      variable.replaceInitializer(mapper.mapConstant(*variable.getInitializer()));
    }
  }
  for (llvm::Instruction* instruction : affected) {
    mapper.remapInstruction(*instruction);
  }
}

}  // namespace heddle::compiler
