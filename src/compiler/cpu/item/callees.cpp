#include "compiler/cpu/item/callees.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/cpu/item/queries.h"
#include "compiler/lowering/real_calls.h"

namespace heddle::compiler {
namespace {

using namespace llvm;
using Copies = DenseMap<const Function*, Function*>;

// The copy loses the `byval` attribute, so it must copy the struct itself.
void copyByValueStruct(Argument& passed, const Argument& original) {
  Type* type = original.getParamByValType();
  const DataLayout& layout = passed.getParent()->getDataLayout();
  const Align alignment = original.getParamAlign().value_or(layout.getABITypeAlign(type));

  BasicBlock& entry = passed.getParent()->front();
  auto* own = new AllocaInst(type, 0, nullptr, alignment, "", entry.begin());
  passed.replaceAllUsesWith(own);
  IRBuilder<>(own->getNextNode())
      .CreateMemCpy(own, alignment, &passed, alignment, layout.getTypeAllocSize(type));
}

Function* copyInItemForm(const Function& source, Function& item) {
  SmallVector<Type*> types(item.getFunctionType()->params().take_front(kFirstArgument));
  append_range(types, source.getFunctionType()->params());
  Function* copy = Function::Create(FunctionType::get(source.getReturnType(), types, false),
                                    GlobalValue::InternalLinkage, 0,
                                    item.getName() + "." + source.getName(), item.getParent());

  ValueToValueMapTy values;
  for (const Argument& parameter : source.args()) {
    values[&parameter] = copy->getArg(kFirstArgument + parameter.getArgNo());
  }
  SmallVector<ReturnInst*> returns;
  CloneFunctionInto(copy, &source, values, CloneFunctionChangeType::GlobalChanges, returns);

  // The source's parameter attributes and memory effects do not hold for the new signature.
  AttrBuilder facts(item.getContext(), source.getAttributes().getFnAttrs());
  facts.removeAttribute(Attribute::AllocSize)
      .removeAttribute(Attribute::Memory)
      .addAttribute(Attribute::Convergent);
  copy->setAttributes(AttributeList().addFnAttributes(item.getContext(), facts));
  for (const Argument& parameter : source.args()) {
    auto& passed = cast<Argument>(*values[&parameter]);
    if (parameter.hasByValAttr()) copyByValueStruct(passed, parameter);
    if (passed.getType()->isPointerTy())
      passed.addAttr(Attribute::get(item.getContext(), kMayStrayAttribute));
  }
  return copy;
}

void redirectCalls(Function& caller, const Copies& copies) {
  for (Instruction& instruction : make_early_inc_range(instructions(caller))) {
    Function* copy = copies.lookup(realCallee(instruction));
    if (copy == nullptr) continue;

    SmallVector<Value*> arguments(make_pointer_range(caller.args()));
    arguments.truncate(kFirstArgument);
    append_range(arguments, cast<CallInst>(instruction).args());
    instruction.replaceAllUsesWith(IRBuilder<>(&instruction).CreateCall(copy, arguments));
    instruction.eraseFromParent();
  }
}

}  // namespace

void adoptCallees(const WorkItem& item, unsigned subGroupSize) {
  Copies copies;
  for (const Function* source : realCallees(*item.function)) {
    Function* copy = copyInItemForm(*source, *item.function);
    answerQueries(*copy, item, subGroupSize);
    redirectCalls(*copy, copies);
    copies[source] = copy;
    item.optimizations->fires("real-calls");
  }
  redirectCalls(*item.function, copies);
}

}  // namespace heddle::compiler
