#include "compiler/cpu/target/x86/emulation.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/Module.h>

namespace heddle::compiler {
namespace {

using namespace llvm;

Value* ternaryLogic(IRBuilder<>& builder, const CallInst& call) {
  const APInt& truthTable = cast<ConstantInt>(call.getArgOperand(3))->getValue();
  Value* result = Constant::getNullValue(call.getType());
  for (const unsigned row : seq(8U)) {
    if (!truthTable[row]) continue;
    SmallVector<Value*> factors;
    for (const unsigned input : seq(3U)) {
      Value* bits = call.getArgOperand(input);
      factors.push_back((row & (4U >> input)) != 0 ? bits : builder.CreateNot(bits));
    }
    result = builder.CreateOr(result, builder.CreateAnd(factors));
  }
  return result;
}

Value* permute(IRBuilder<>& builder, ArrayRef<Value*> registers, Value* indices) {
  const unsigned lanes = cast<FixedVectorType>(indices->getType())->getNumElements();
  Value* table = registers.size() == 1 ? registers.front() : concatenateVectors(builder, registers);
  indices = builder.CreateAnd(builder.CreateFreeze(indices), (lanes * registers.size()) - 1);

  Value* result = PoisonValue::get(indices->getType());
  for (const unsigned lane : seq(lanes)) {
    Value* word = builder.CreateExtractElement(table, builder.CreateExtractElement(indices, lane));
    result = builder.CreateInsertElement(result, word, lane);
  }
  return result;
}

Value* spellOut(CallInst& call) {
  IRBuilder<> builder(&call);
  switch (call.getIntrinsicID()) {
    case Intrinsic::x86_avx512_permvar_si_512:
      return permute(builder, {call.getArgOperand(0)}, call.getArgOperand(1));
    case Intrinsic::x86_avx512_vpermi2var_d_512:
      return permute(builder, {call.getArgOperand(0), call.getArgOperand(2)},
                     call.getArgOperand(1));
    case Intrinsic::x86_avx512_pternlog_d_512:
    case Intrinsic::x86_avx512_pternlog_q_512: return ternaryLogic(builder, call);
    default: throw std::logic_error("cannot emulate " + call.getCalledFunction()->getName().str());
  }
}

}  // namespace

void emulateAvx512(Module& module) {
  for (Function& function : module) {
    if (!function.getName().starts_with("llvm.x86.avx512")) continue;
    for (User* user : make_early_inc_range(function.users())) {
      auto& call = cast<CallInst>(*user);
      call.replaceAllUsesWith(spellOut(call));
      call.eraseFromParent();
    }
  }
}

}  // namespace heddle::compiler
