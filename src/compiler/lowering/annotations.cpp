#include "compiler/lowering/annotations.h"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/Module.h>

namespace heddle::compiler {

using namespace llvm;

void dropAnnotations(Module& program) {
  for (const char* name : {"llvm.used", "llvm.compiler.used", "llvm.global.annotations"}) {
    if (GlobalVariable* list = program.getNamedGlobal(name)) list->eraseFromParent();
  }

  for (Function& function : program) {
    function.removeDeadConstantUsers();
    if (!is_contained({Intrinsic::annotation, Intrinsic::ptr_annotation, Intrinsic::var_annotation},
                      function.getIntrinsicID()))
      continue;

    for (User* user : make_early_inc_range(function.users())) {
      auto* call = dyn_cast<CallInst>(user);
      if (call == nullptr) continue;
      if (!call->use_empty()) call->replaceAllUsesWith(call->getArgOperand(0));
      call->eraseFromParent();
    }
  }
}

}  // namespace heddle::compiler
