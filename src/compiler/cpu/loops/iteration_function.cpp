#include "compiler/cpu/loops/iteration_function.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/cpu/analysis/linear_address.h"
#include "compiler/cpu/target/target.h"
#include "compiler/cpu/vectorize/vectorizer.h"
#include "compiler/support/optimizer.h"

namespace heddle::compiler {

using namespace llvm;

CallInst* callNewStep(IRBuilder<>& builder, ArrayRef<Value*> inputs, ValueToValueMapTy& copies,
                      ArrayRef<Type*> pending) {
  Function& item = *builder.GetInsertBlock()->getParent();
  SmallVector<Value*> arguments(make_pointer_range(item.args()));
  arguments.truncate(kFirstArgument);
  arguments[kSlot] = builder.getInt32(0);
  append_range(arguments, inputs);
  append_range(arguments, map_range(pending, PoisonValue::get));

  const auto types = map_to_vector(arguments, std::mem_fn(&Value::getType));
  Function* step =
      Function::Create(FunctionType::get(builder.getVoidTy(), types, false),
                       GlobalValue::InternalLinkage, 0, item.getName() + ".step", item.getParent());
  step->addFnAttrs(AttrBuilder(item.getContext(), item.getAttributes().getFnAttrs()));
  for (auto [parameter, argument] : zip_equal(step->args(), arguments)) {
    if (argument->getType()->isPointerTy() && !liesInBuffer(argument))
      parameter.addAttr(Attribute::get(item.getContext(), kMayStrayAttribute));
  }
  for (auto [index, input] : enumerate(inputs)) {
    copies[input] = step->getArg(kFirstArgument + index);
  }
  return builder.CreateCall(step, arguments);
}

WorkItem prepareStep(CallInst& call, const WorkItem& item, Optimizer& optimizer) {
  Function& step = *call.getCalledFunction();
  optimizer.splitVectors(step);
  optimizer.simplifyItem(step);
  return {.function = &step,
          .optimizations = item.optimizations,
          .wideAddressing = item.wideAddressing,
          .isHot = true};
}

PassPlan planSteps(unsigned steps, const Target& target) {
  return {.extent = {steps, 1, 1}, .layout = {target.lanes(), steps / target.lanes()}};
}

void inlineSteps(CallInst& call, const WorkItem& step, const PassPlan& plan, const Target& target,
                 Optimizer& optimizer) {
  Function* whole = Vectorizer(step, target, optimizer).vectorize(*step.function, plan);
  const SmallVector<Value*> arguments(call.args());
  InlineFunctionInfo inlining;
  InlineFunction(*IRBuilder<>(&call).CreateCall(whole, arguments), inlining);
  call.eraseFromParent();
}

}  // namespace heddle::compiler
