// The compiler has every architecture, wherever it runs.
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>

#include "compiler/cpu/target/aarch64/aarch64_target.h"
#include "compiler/cpu/target/x86/x86_target.h"
#include "compiler/support/build_error.h"

namespace heddle::compiler {

std::unique_ptr<Target> makeTarget(const protocol::RequestT& request) {
  for (const auto make : {makeX86Target, makeAarch64Target}) {
    if (std::unique_ptr<Target> target = make(request)) return target;
  }
  throw BuildError("the instruction set '" + request.isa +
                   "' is none of sse4.2, avx2, avx512, neon, sve128, sve256 and sve512");
}

void targetOwnProcessor(protocol::RequestT& request) {
  const llvm::StringMap<bool> features = llvm::sys::getHostCPUFeatures();
  request.isa = "neon";
  for (const char* feature : {"sse4.2", "avx2"}) {
    if (features.lookup(feature)) request.isa = feature;
  }
  if (features.lookup("avx512vl")) request.isa = "avx512";
  request.for_host = true;
  for (const auto& feature : features) {
    if (feature.second) request.host_features.append(feature.first()).append(",");
  }
}

void initializeDisassemblers() {
  LLVMInitializeX86Disassembler();
  LLVMInitializeAArch64Disassembler();
}

}  // namespace heddle::compiler
