#include "compiler/cpu/loops/iteration_function.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/cpu/analysis/linear_address.h"
#include "compiler/cpu/target/target.h"
#include "compiler/cpu/vectorize/vectorizer.h"
#include "compiler/support/optimizer.h"

namespace heddle::compiler {

using namespace llvm;

namespace {

// Once the iteration is inlined, LLVM knows again where such a variable ends.
bool mayBeVariable(const Value& pointer) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(&pointer, objects, nullptr, 0);
  return any_of(objects, IsaPred<GlobalVariable>);
}

}  // namespace

CallInst* callNewIteration(IRBuilder<>& builder, ArrayRef<Value*> inputs, ValueToValueMapTy& copies,
                           ArrayRef<Type*> pending) {
  Function& item = *builder.GetInsertBlock()->getParent();
  SmallVector<Value*> arguments(make_pointer_range(item.args()));
  arguments.truncate(kFirstArgument);
  arguments[kSlot] = builder.getInt32(0);
  append_range(arguments, inputs);
  append_range(arguments, map_range(pending, PoisonValue::get));

  const auto types = map_to_vector(arguments, std::mem_fn(&Value::getType));
  Function* iteration = Function::Create(FunctionType::get(builder.getVoidTy(), types, false),
                                         GlobalValue::InternalLinkage, 0,
                                         item.getName() + ".iteration", item.getParent());
  iteration->addFnAttrs(AttrBuilder(item.getContext(), item.getAttributes().getFnAttrs()));
  for (auto [parameter, argument] : zip_equal(iteration->args(), arguments)) {
    if (argument->getType()->isPointerTy() && (!liesInBuffer(argument) || mayBeVariable(*argument)))
      parameter.addAttr(Attribute::get(item.getContext(), kMayStrayAttribute));
  }
  for (auto [index, input] : enumerate(inputs)) {
    copies[input] = iteration->getArg(kFirstArgument + index);
  }
  return builder.CreateCall(iteration, arguments);
}

WorkItem prepareIteration(CallInst& call, const WorkItem& item, Optimizer& optimizer) {
  Function& iteration = *call.getCalledFunction();
  optimizer.splitVectors(iteration);
  optimizer.simplifyItem(iteration);
  return {.function = &iteration,
          .optimizations = item.optimizations,
          .wideAddressing = item.wideAddressing,
          .isHot = true};
}

PacketLayout layoutOfIterations(unsigned count, const Target& target) {
  return {.extent = {count, 1, 1}, .simd = {target.lanes(), count / target.lanes()}};
}

void inlineIterations(CallInst& call, const WorkItem& iteration, const PacketLayout& layout,
                      const Target& target, Optimizer& optimizer) {
  Function* vector =
      Vectorizer(iteration, target, optimizer).vectorize(*iteration.function, layout);
  const SmallVector<Value*> arguments(call.args());
  InlineFunctionInfo inlining;
  InlineFunction(*IRBuilder<>(&call).CreateCall(vector, arguments), inlining);
  call.eraseFromParent();
}

}  // namespace heddle::compiler
