#include "compiler/cpu/item/warps.h"

#include <llvm/IR/Function.h>

#include "compiler/cpu/item/waiting.h"
#include "compiler/lowering/survey.h"

namespace heddle::compiler {

void formWarps(llvm::Function& kernel) {
  const Traits traits = survey(kernel);
  if ((traits.usesLocalMemory || traits.ordersMemory) && !waitsForOthers(kernel))
    kernel.addFnAttr(kWarpsAttribute);
}

}  // namespace heddle::compiler
