// LLVM's code generator has three passes that rewrite addresses, and each gets some indices wrong.
#pragma once

#include <llvm/IR/OptBisect.h>

namespace llvm {
class Module;
}

namespace heddle::compiler {

// While this lives, the code generator skips those passes in the functions that they would harm.
class PassGate final : public llvm::OptPassGate {
 public:
  explicit PassGate(const llvm::Module& program);
  ~PassGate() override;

  bool isEnabled() const override { return true; }
  bool shouldRunPass(llvm::StringRef pass, llvm::StringRef unit) const override;

 private:
  const llvm::Module& program_;
  llvm::OptPassGate& previous_;
};

}  // namespace heddle::compiler
