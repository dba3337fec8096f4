#include "compiler/cpu/item/warps.h"

#include <fmt/format.h>
#include <llvm/IR/Function.h>

#include "compiler/cpu/item/waiting.h"
#include "compiler/lowering/survey.h"
#include "compiler/support/build_error.h"

namespace heddle::compiler {

void formWarps(llvm::Function& kernel, unsigned size, const protocol::KernelT& description) {
  const unsigned required = description.required_sub_group_size;
  if (required != 0 && required != size) {
    throw BuildError(fmt::format("kernel {} requires sub-groups of {}, and the device has {}",
                                 description.name, required, size));
  }

  const Traits traits = survey(kernel);
  if ((traits.usesLocalMemory || traits.ordersMemory) && !waitsForOthers(kernel))
    kernel.addFnAttr(kWarpsAttribute);
}

}  // namespace heddle::compiler
