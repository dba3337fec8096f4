#include "compiler/nvptx/address_spaces.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/support/address_space.h"
#include "compiler/support/type_mapper.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

// Global and local memory have the same numbers in both.
unsigned renumbered(unsigned space) {
  if (space == kConstantSpace) return kGlobalSpace;
  return space == kGenericSpace ? 0 : space;
}

Type* renumberedType(Type* type) {
  if (!type->isPointerTy()) return type;
  return PointerType::get(type->getContext(), renumbered(type->getPointerAddressSpace()));
}

// Maps the constant casts that are none afterwards, or whose result must be null.
class ConstantCasts final : public ValueMaterializer {
 public:
  ConstantCasts(ValueToValueMapTy& values, TypeMapper& types) : values_(values), types_(types) {}

  Value* materialize(Value* value) override {
    auto* cast = dyn_cast<ConstantExpr>(value);
    if (cast == nullptr || cast->getOpcode() != Instruction::AddrSpaceCast) return nullptr;

    Type* type = types_.remapType(cast->getType());
    Constant* operand = MapValue(cast->getOperand(0), values_, RF_None, &types_, this);
    if (operand->isNullValue()) return Constant::getNullValue(type);
    return ConstantExpr::getPointerBitCastOrAddrSpaceCast(operand, type);
  }

 private:
  ValueToValueMapTy& values_;
  TypeMapper& types_;
};

}  // namespace

void renumberAddressSpaces(Module& program) {
  TypeMapper types(renumberedType);
  ValueToValueMapTy values;
  ConstantCasts casts(values, types);
  const SmallVector<GlobalVariable*> variables(make_pointer_range(program.globals()));
  const SmallVector<Function*> functions(make_pointer_range(program));

  for (GlobalVariable* old : variables) {
    auto* variable = new GlobalVariable(
        program, types.remapType(old->getValueType()), old->isConstant(), old->getLinkage(),
        nullptr, "", nullptr, GlobalValue::NotThreadLocal, renumbered(old->getAddressSpace()));
    variable->takeName(old);
    variable->setAlignment(old->getAlign());
    values[old] = variable;
  }
  for (Function* old : functions) {
    auto* type = cast<FunctionType>(types.remapType(old->getFunctionType()));
    Function* function = Function::Create(type, old->getLinkage(), "", program);
    // Only a name that is set makes it an intrinsic.
    const std::string name = old->getName().str();
    old->setName("");
    function->setName(name);
    function->copyAttributesFrom(old);
    values[old] = function;
    for (auto [from, to] : zip_equal(old->args(), function->args())) {
      values[&from] = &to;
    }
  }

  for (GlobalVariable* old : variables) {
    if (!old->hasInitializer()) continue;
    cast<GlobalVariable>(values[old])
        ->setInitializer(MapValue(old->getInitializer(), values, RF_None, &types, &casts));
  }
  for (Function* old : functions) {
    if (old->isDeclaration()) continue;
    SmallVector<ReturnInst*> returns;
    CloneFunctionInto(cast<Function>(values[old]), old, values,
                      CloneFunctionChangeType::GlobalChanges, returns, "", nullptr, &types, &casts);
  }

  values.clear();
  for_each(functions, std::mem_fn(&Function::dropAllReferences));
  for_each(variables, std::mem_fn(&GlobalVariable::dropAllReferences));
  const auto erase = [](GlobalValue* old) {
    old->removeDeadConstantUsers();
    old->eraseFromParent();
  };
  for_each(variables, erase);
  for_each(functions, erase);

  for (Function& function : make_early_inc_range(program)) {
    if (const std::optional<Function*> renamed = Intrinsic::remangleIntrinsicFunction(&function)) {
      function.replaceAllUsesWith(*renamed);
      function.eraseFromParent();
      continue;
    }
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      auto* cast = dyn_cast<AddrSpaceCastInst>(&instruction);
      if (cast == nullptr || cast->getSrcTy() != cast->getDestTy()) continue;
      cast->replaceAllUsesWith(cast->getPointerOperand());
      cast->eraseFromParent();
    }
  }
}

}  // namespace heddle::compiler
