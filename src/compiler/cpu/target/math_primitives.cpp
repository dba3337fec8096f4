#include "compiler/cpu/target/math_primitives.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Module.h>

#include "compiler/support/primitives.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

// Returns `lanes` lanes of `value`, starting at `first`. A value that is too short is repeated.
Value* registerAt(IRBuilder<>& builder, Value* value, unsigned first, unsigned lanes) {
  auto* type = dyn_cast<FixedVectorType>(value->getType());
  if (type == nullptr) return builder.CreateVectorSplat(lanes, value);

  SmallVector<int> picks;
  for (unsigned lane = first; lane < first + lanes; ++lane) {
    picks.push_back(lane % type->getNumElements());
  }
  return builder.CreateShuffleVector(value, picks);
}

}  // namespace

void MathLowering::run(Module& module) const {
  for (Function& function : make_early_inc_range(module)) {
    if (!isMathPrimitive(function)) continue;

    // The vectorizer names its declarations "<primitive>.<lanes>".
    const StringRef primitive = function.getName().split('.').first;
    for (User* user : make_early_inc_range(function.users())) {
      auto& call = cast<CallInst>(*user);
      call.replaceAllUsesWith(lower(call, primitive));
      call.eraseFromParent();
    }
  }
}

Value* MathLowering::lower(CallInst& call, StringRef primitive) const {
  IRBuilder<> builder(&call);
  auto* vectorType = dyn_cast<FixedVectorType>(call.getType());
  const unsigned length = vectorType ? vectorType->getNumElements() : 1;
  const unsigned lanes = lanesOfStep(primitive, length, call.getType()->getScalarSizeInBits());

  SmallVector<Value*> results;
  for (unsigned first = 0; first < length; first += lanes) {
    SmallVector<Value*> operands;
    for (Value* operand : call.args()) {
      operands.push_back(registerAt(builder, operand, first, lanes));
    }
    results.push_back(emitStep(builder, primitive, operands));
  }

  if (vectorType == nullptr) return builder.CreateExtractElement(results.front(), uint64_t{0});
  Value* whole = results.size() == 1 ? results.front() : concatenateVectors(builder, results);
  return registerAt(builder, whole, 0, length);
}

Value* MathLowering::callSleef(IRBuilder<>& builder, StringRef primitive, ArrayRef<Value*> operands,
                               StringRef family, StringRef extension) {
  auto* type = cast<FixedVectorType>(operands.front()->getType());
  const auto [function, accuracy] = primitive.drop_front(kSleefPrefix.size()).rsplit('_');
  const std::string name = ("Sleef_" + family + "_" + function + Twine(type->getNumElements()) +
                            "_" + accuracy + extension)
                               .str();
  const SmallVector<Type*> parameters(operands.size(), type);
  const FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      name, FunctionType::get(type, parameters, false));
  CallInst* call = builder.CreateCall(callee, operands);
  call->setDoesNotAccessMemory();
  call->setDoesNotThrow();
  call->addFnAttr(Attribute::WillReturn);
  return call;
}

}  // namespace heddle::compiler
