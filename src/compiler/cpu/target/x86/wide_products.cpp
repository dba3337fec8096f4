#include "compiler/cpu/target/x86/wide_products.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

namespace heddle::compiler {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

// Returns the 64-bit value that `wide` is the zero extension of, or null.
Value* narrowed(Value* wide, Type* type) {
  Value* narrow = nullptr;
  if (match(wide, m_ZExt(m_Value(narrow))) && narrow->getType() == type) return narrow;

  const APInt* constant = nullptr;
  if (!match(wide, m_APInt(constant)) || !constant->isIntN(64)) return nullptr;
  return ConstantInt::get(type, constant->getZExtValue());
}

Value* highProduct(IRBuilder<>& builder, Value* x, Value* y) {
  const auto low = [&](Value* value) { return builder.CreateAnd(value, UINT32_MAX); };
  const auto high = [&](Value* value) { return builder.CreateLShr(value, 32); };
  const auto multiplyAdd = [&](Value* a, Value* b, Value* c) {
    return builder.CreateAdd(builder.CreateMul(a, b), c);
  };

  Value* first = multiplyAdd(high(x), low(y), high(builder.CreateMul(low(x), low(y))));
  Value* second = multiplyAdd(low(x), high(y), low(first));
  return builder.CreateAdd(multiplyAdd(high(x), high(y), high(first)), high(second));
}

}  // namespace

unsigned splitWideProducts(Function& function) {
  unsigned count = 0;
  for (Instruction& shift : make_early_inc_range(instructions(function))) {
    Value* left = nullptr;
    Value* right = nullptr;
    const APInt* distance = nullptr;
    if (!shift.getType()->isVectorTy() || !shift.getType()->isIntOrIntVectorTy(128)) continue;
    if (!match(&shift, m_LShr(m_Mul(m_Value(left), m_Value(right)), m_APInt(distance)))) continue;

    Type* type = shift.getType()->getWithNewBitWidth(64);
    Value* x = narrowed(left, type);
    Value* y = narrowed(right, type);
    if (x == nullptr || y == nullptr || distance->ult(64) || distance->uge(128)) continue;

    IRBuilder<> builder(&shift);
    Value* result = builder.CreateLShr(highProduct(builder, x, y), distance->getZExtValue() - 64);
    shift.replaceAllUsesWith(builder.CreateZExt(result, shift.getType()));
    shift.eraseFromParent();
    ++count;
  }
  return count;
}

}  // namespace heddle::compiler
