#include "compiler/cpu/target/target.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Threading.h>
#include <llvm/Target/TargetMachine.h>

#include <algorithm>

#include "os/machine.h"

namespace heddle::compiler {

using namespace llvm;

std::uint64_t Target::cacheBytes() const {
  const std::uint64_t reported = os::largestCacheSize();
  const std::uint64_t share =
      tuning_.maxLastCacheSizePerCore * hardware_concurrency().compute_thread_count();
  return std::max(std::min(reported, share), tuning_.minLastCacheSize);
}

void Target::adopt(Module& module) const {
  module.setTargetTriple(machine().getTargetTriple());
  module.setDataLayout(machine().createDataLayout());
  for (Function& function : module) {
    function.setCallingConv(CallingConv::C);
    if (function.isDeclaration()) continue;

    for (const char* name : {"target-cpu", "target-features", "frame-pointer"}) {
      function.removeFnAttr(name);
    }
    // These would spread to precise code that is inlined here. Each instruction has its own flags.
    for (const char* name :
         {"no-infs-fp-math", "no-nans-fp-math", "no-signed-zeros-fp-math", "unsafe-fp-math"}) {
      function.removeFnAttr(name);
    }
    function.addFnAttr(Attribute::NoUnwind);
    addAttributes(function);
    for (Instruction& instruction : instructions(function)) {
      if (auto* call = dyn_cast<CallBase>(&instruction)) call->setCallingConv(CallingConv::C);
    }
  }
}

}  // namespace heddle::compiler
