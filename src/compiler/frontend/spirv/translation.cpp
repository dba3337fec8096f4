#include "compiler/frontend/spirv/translation.h"

#include "compiler/frontend/spirv/constants.h"
#include "compiler/frontend/spirv/functions.h"
#include "compiler/frontend/spirv/variables.h"

namespace heddle::compiler::spirv {

using llvm::Twine;

Translation::Translation(const Index& index, llvm::Module& module, const Options& options)
    : index(index),
      options(options),
      module(module),
      types(index, module.getContext(),
            [this](Id id, const Instruction& user) { return numberOf(id, user); }),
      builder(module.getContext()) {}

llvm::Value* Translation::valueOf(Id id, const Instruction& user) {
  const auto local = function.values.find(id);
  if (local == function.values.end()) return constantOf(id, user);

  const auto* made = llvm::dyn_cast<llvm::Instruction>(local->second);
  if (made != nullptr && made->getParent() != builder.GetInsertBlock())
    function.distantUses.push_back({&user, id, made->getParent(), builder.GetInsertBlock()});
  return local->second;
}

llvm::Constant* Translation::constantOf(Id id, const Instruction& user) {
  const Instruction& definition = index.definition(id, user);
  user.require(definition.opcode != spv::OpFunction, "a function is no value");
  if (const auto known = constants_.find(id); known != constants_.end()) return known->second;

  user.require(index.isDeclaration(definition) && definition.type != 0,
               "%" + Twine(id) + " has no value here");
  definition.require(++nesting_ <= kMaxNesting, "the constant contains itself");
  llvm::Constant* constant = !isVariable(definition)   ? translateConstant(*this, definition)
                             : index.resolve(id) != id ? constantOf(index.resolve(id), user)
                                                       : declareVariable(*this, definition);
  --nesting_;
  definition.require(constant->getType() == types.get(definition.type, definition),
                     "the result type does not fit the operands");
  return constants_[id] = constant;
}

std::uint64_t Translation::numberOf(Id id, const Instruction& user) {
  const auto* number = llvm::dyn_cast<llvm::ConstantInt>(valueOf(id, user));
  user.require(number != nullptr && number->getType()->isIntegerTy(),
               "%" + Twine(id) + " is no integer constant");
  return number->getLimitedValue();
}

llvm::Function& Translation::functionOf(Id id, const Instruction& user) {
  const Instruction& definition = index.definition(id, user, spv::OpFunction);
  if (index.resolve(id) != id) {
    llvm::Function& namesake = functionOf(index.resolve(id), user);
    definition.require(namesake.getFunctionType() == types.get(definition[1], definition),
                       "a function of another type has its name");
    return namesake;
  }
  if (!constants_.contains(id)) constants_[id] = declareFunction(*this, definition);
  return *llvm::cast<llvm::Function>(constants_[id]);
}

llvm::AllocaInst* Translation::allocate(llvm::Type* type) {
  llvm::BasicBlock& prologue = builder.GetInsertBlock()->getParent()->getEntryBlock();
  return llvm::IRBuilder<>(prologue.getTerminator()).CreateAlloca(type);
}

}  // namespace heddle::compiler::spirv
