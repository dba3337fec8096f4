// Optimization remarks. A stage reports how it compiled a source line through the LLVMContext. Only
// `--explain` listens to them.
#pragma once

#include <llvm/IR/DiagnosticInfo.h>

#include <cstdint>

namespace heddle::compiler {

enum class Finding : std::uint8_t {
  Contiguous,
  Shuffled,
  Tested,
  Gather,
  Scatter,
  AtBorder,
  Indirect,
  PerLane,
  DivergentLoop,
  KeptAcrossBarrier,
};

struct Remark : llvm::DiagnosticInfo {
  static int kind() {
    static const int kKind = llvm::getNextAvailablePluginDiagnosticKind();
    return kKind;
  }

  Remark(const llvm::DILocation* location, Finding finding)
      : llvm::DiagnosticInfo(kind(), llvm::DS_Remark), location(location), finding(finding) {}

  void print(llvm::DiagnosticPrinter& /*printer*/) const override {}

  const llvm::DILocation* location;
  Finding finding;
};

void remark(llvm::LLVMContext& context, const llvm::DebugLoc& location, Finding finding);

// Reports that `value` is saved in memory across a barrier.
void remarkKept(const llvm::Instruction& value);

}  // namespace heddle::compiler
