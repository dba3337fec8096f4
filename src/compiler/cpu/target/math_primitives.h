// Lowers the calls of math primitives one register at a time. Scalars and vectors of every length
// run the same vector code, so that a result never depends on how a kernel was vectorized.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace heddle::compiler {

class MathLowering {
 public:
  virtual ~MathLowering() = default;
  void run(llvm::Module& module) const;

 protected:
  // How many lanes one step takes, for a call with `length` lanes of `bits` bits.
  virtual unsigned lanesOfStep(llvm::StringRef primitive, unsigned length, unsigned bits) const = 0;
  virtual llvm::Value* emitStep(llvm::IRBuilder<>& builder, llvm::StringRef primitive,
                                llvm::ArrayRef<llvm::Value*> operands) const = 0;

  // SLEEF's families "finz" and "cinz" are deterministic: no lane's result depends on another lane.
  static llvm::Value* callSleef(llvm::IRBuilder<>& builder, llvm::StringRef primitive,
                                llvm::ArrayRef<llvm::Value*> operands, llvm::StringRef family,
                                llvm::StringRef extension);

 private:
  llvm::Value* lower(llvm::CallInst& call, llvm::StringRef primitive) const;
};

}  // namespace heddle::compiler
