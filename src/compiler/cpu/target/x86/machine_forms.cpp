#include "compiler/cpu/target/x86/machine_forms.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

namespace heddle::compiler {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

unsigned narrowIndices(GetElementPtrInst& addresses) {
  unsigned count = 0;
  for (Use& index : addresses.indices()) {
    Value* narrow = nullptr;
    if (match(index.get(), m_SExtLike(m_Value(narrow))) && narrow->getType()->isVectorTy() &&
        narrow->getType()->isIntOrIntVectorTy(32)) {
      index.set(narrow);
      ++count;
    }
  }
  return count;
}

bool countUnderMask(Instruction& sum) {
  Value* count = nullptr;
  Value* mask = nullptr;
  if (!match(&sum, m_c_Add(m_Value(count), m_ZExt(m_Value(mask)))) ||
      !mask->getType()->isIntOrIntVectorTy(1))
    return false;

  IRBuilder<> builder(&sum);
  Value* next = builder.CreateAdd(count, ConstantInt::get(sum.getType(), 1));
  sum.replaceAllUsesWith(builder.CreateSelect(mask, next, count));
  sum.eraseFromParent();
  return true;
}

}  // namespace

unsigned restoreMachineForms(Function& function, Level level) {
  unsigned count = 0;
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (!instruction.getType()->isVectorTy()) continue;
    if (auto* addresses = dyn_cast<GetElementPtrInst>(&instruction)) {
      count += narrowIndices(*addresses);
    } else if (level == Level::Avx512 && countUnderMask(instruction)) {
      ++count;
    }
  }
  return count;
}

}  // namespace heddle::compiler
