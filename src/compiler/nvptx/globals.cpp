#include "compiler/nvptx/globals.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Regex.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace heddle::compiler {
namespace {

using namespace llvm;

constexpr StringLiteral kStandInSuffix = "$ahead";

SetVector<GlobalVariable*> variablesIn(Constant& initializer) {
  SetVector<GlobalVariable*> variables;
  SetVector<Constant*> parts;
  parts.insert(&initializer);
  for (std::size_t next = 0; next < parts.size(); ++next) {
    if (auto* variable = dyn_cast<GlobalVariable>(parts[next])) {
      variables.insert(variable);
    } else if (isa<ConstantAggregate, ConstantExpr>(parts[next])) {
      for (Value* operand : parts[next]->operand_values()) {
        parts.insert(cast<Constant>(operand));
      }
    }
  }
  return variables;
}

Constant* padded(Constant* value, const DataLayout& layout) {
  if (const auto* number = dyn_cast<ConstantInt>(value))
    return ConstantInt::get(
        value->getContext(),
        number->getValue().zext(layout.getTypeAllocSizeInBits(value->getType())));
  if (!isa<ConstantAggregate, ConstantDataVector>(value)) return value;
  SmallVector<Constant*> parts;
  bool hasChanged = false;
  for (unsigned index = 0; Constant* part = value->getAggregateElement(index); ++index) {
    hasChanged |=
        parts.emplace_back(value->getType()->isVectorTy() ? part : padded(part, layout)) != part;
  }
  if (value->getType()->isVectorTy()) {
    parts.resize(PowerOf2Ceil(parts.size()), Constant::getNullValue(parts.front()->getType()));
    return ConstantVector::get(parts);
  }
  const auto* record = dyn_cast<StructType>(value->getType());
  return hasChanged ? ConstantStruct::getAnon(parts, record != nullptr && record->isPacked())
                    : value;
}

Constant* standInFor(GlobalVariable& variable) {
  // Only an external name can be declared before its definition.
  variable.setLinkage(GlobalValue::ExternalLinkage);
  Module& program = *variable.getParent();
  const std::string name = (variable.getName() + kStandInSuffix).str();
  if (GlobalVariable* known = program.getNamedGlobal(name)) return known;
  return new GlobalVariable(program, Type::getInt8Ty(program.getContext()), false,
                            GlobalValue::ExternalLinkage, nullptr, name, nullptr,
                            GlobalValue::NotThreadLocal, variable.getAddressSpace());
}

// `isOpen` holds each variable that was reached, and tells whether it is on the current path.
void breakCyclesFrom(GlobalVariable& variable, DenseMap<GlobalVariable*, bool>& isOpen) {
  if (!variable.hasInitializer() || !isOpen.try_emplace(&variable, true).second) return;
  ValueToValueMapTy standIns;
  for (GlobalVariable* named : variablesIn(*variable.getInitializer())) {
    if (isOpen.lookup(named)) standIns[named] = standInFor(*named);
    breakCyclesFrom(*named, isOpen);
  }
  if (!standIns.empty()) variable.setInitializer(MapValue(variable.getInitializer(), standIns));
  isOpen[&variable] = false;
}

}  // namespace

void exportVariables(Module& program) {
  for (GlobalAlias& alias : make_early_inc_range(program.aliases())) {
    GlobalObject* object = alias.getAliaseeObject();
    if (isa<GlobalVariable>(object) && !alias.hasLocalLinkage()) {
      object->takeName(&alias);
      object->setLinkage(GlobalValue::ExternalLinkage);
    }
    alias.replaceAllUsesWith(alias.getAliasee());
    alias.eraseFromParent();
  }
}

void renamePrivateVariables(Module& program) {
  for (auto [index, variable] : enumerate(program.globals())) {
    if (variable.hasLocalLinkage()) variable.setName("heddle$private$" + Twine(index));
  }
}

void repairInitializers(Module& program) {
  for (GlobalVariable& variable : program.globals()) {
    if (!variable.hasInitializer()) continue;
    Constant* value = variable.getInitializer();
    variable.replaceInitializer(
        value->getType()->isHalfTy()
            ? ConstantExpr::getBitCast(value, Type::getInt16Ty(program.getContext()))
            : padded(value, program.getDataLayout()));
  }
}

void breakInitializerCycles(Module& program) {
  DenseMap<GlobalVariable*, bool> isOpen;
  for (GlobalVariable& variable : program.globals()) {
    breakCyclesFrom(variable, isOpen);
  }
}

// The assembler wants a declaration to have the very type that LLVM chose for the definition.
std::string declareAhead(std::string ptx) {
  const std::string suffix = Regex::escape(kStandInSuffix);
  const Regex standIn(R"(^\.extern .* ([^ ]+))" + suffix + ";$", Regex::Newline);
  for (SmallVector<StringRef> found; standIn.match(ptx, &found);) {
    SmallVector<StringRef> definition;
    Regex(R"(^\.visible (.* )" + Regex::escape(found[1]) + R"((\[[0-9]+\])?) = )", Regex::Newline)
        .match(ptx, &definition);
    ptx.replace(found[0].data() - ptx.data(), found[0].size(),
                ".extern " + definition[1].str() + ";");
  }
  for (std::size_t at = 0; (at = ptx.find(kStandInSuffix, at)) != std::string::npos;) {
    ptx.erase(at, kStandInSuffix.size());
  }
  return ptx;
}

}  // namespace heddle::compiler
