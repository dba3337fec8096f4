#include "compiler/support/remarks.h"

#include <llvm/IR/Instruction.h>
#include <llvm/IR/LLVMContext.h>

namespace heddle::compiler {

using namespace llvm;

void remark(LLVMContext& context, const DebugLoc& location, Finding finding) {
  // A build for --explain always has line tables, so nobody reads a remark without a location.
  if (location) context.diagnose(Remark(location, finding));
}

void remarkKept(const Instruction& value) {
  // A phi has no line, so take that of one of its users.
  DebugLoc location = value.getDebugLoc();
  for (const User* user : value.users()) {
    if (!location || location.getLine() == 0) location = cast<Instruction>(user)->getDebugLoc();
  }
  remark(value.getContext(), location, Finding::KeptAcrossBarrier);
}

}  // namespace heddle::compiler
