#include "compiler/frontend/recorded_options.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

#include "compiler/support/mangling.h"

namespace heddle::compiler {
namespace {

// Stored binaries hold these names.
constexpr llvm::StringLiteral kOptimizationDisabled = "heddle.opt-disable";
constexpr llvm::StringLiteral kRelaxedMath = "heddle.relaxed-math";
constexpr llvm::StringLiteral kFlushesDenormals = "heddle.denorms-are-zero";
constexpr llvm::StringLiteral kUniformGroups = "uniform-work-group-size";

bool isSet(const llvm::Module& module, llvm::StringRef flag) {
  const auto* value =
      llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(module.getModuleFlag(flag));
  return value != nullptr && !value->isZero();
}

}  // namespace

bool hasOption(const protocol::RequestT& request, std::string_view option) {
  return llvm::is_contained(request.options, option);
}

void recordOptions(llvm::Module& module, const protocol::RequestT& request) {
  const bool relaxed = hasOption(request, "-cl-fast-relaxed-math") ||
                       hasOption(request, "-cl-unsafe-math-optimizations");
  const bool flushes = relaxed || hasOption(request, "-cl-denorms-are-zero");
  module.setModuleFlag(llvm::Module::Max, kOptimizationDisabled,
                       hasOption(request, "-cl-opt-disable"));
  module.setModuleFlag(llvm::Module::Min, kRelaxedMath, relaxed);
  module.setModuleFlag(llvm::Module::Min, kFlushesDenormals, flushes);

  if (!hasOption(request, "-cl-uniform-work-group-size")) return;
  for (llvm::Function& function : module) {
    if (function.getCallingConv() == llvm::CallingConv::SPIR_KERNEL) {
      function.addFnAttr(kUniformGroups, "true");
    }
  }
}

void allowNonUniformGroups(llvm::Module& module) {
  for (llvm::Function& function : module) {
    function.removeFnAttr(kUniformGroups);
  }
}

void relaxArithmetic(llvm::Module& module, const protocol::RequestT& request) {
  const bool fast = hasOption(request, "-cl-fast-relaxed-math");
  const bool finite = fast || hasOption(request, "-cl-finite-math-only");

  llvm::FastMathFlags flags;
  flags.setFast(fast || hasOption(request, "-cl-unsafe-math-optimizations"));
  flags.setNoNaNs(finite);
  flags.setNoInfs(finite);
  if (hasOption(request, "-cl-no-signed-zeros")) flags.setNoSignedZeros();
  if (flags.none()) return;

  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (llvm::isa<llvm::FPMathOperator>(instruction)) instruction.setFastMathFlags(flags);
    }
  }
}

void allowRoundingErrors(llvm::Module& module, const protocol::RequestT& request) {
  if (hasOption(request, "-cl-fp32-correctly-rounded-divide-sqrt")) return;
  llvm::MDBuilder metadata(module.getContext());
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (!instruction.getType()->getScalarType()->isFloatTy()) continue;
      const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      if (instruction.getOpcode() == llvm::Instruction::FDiv) {
        instruction.setMetadata(llvm::LLVMContext::MD_fpmath, metadata.createFPMath(2.5));
      } else if (call != nullptr && sourceName(call->getCalledOperand()->getName()) == "sqrt") {
        instruction.setMetadata(llvm::LLVMContext::MD_fpmath, metadata.createFPMath(3));
      }
    }
  }
}

bool optimizationDisabled(const llvm::Module& module) {
  return isSet(module, kOptimizationDisabled);
}

bool relaxedMath(const llvm::Module& module) {
  return isSet(module, kRelaxedMath);
}

bool flushesDenormals(const llvm::Module& module) {
  return isSet(module, kFlushesDenormals);
}

bool needsUniformGroups(const llvm::Function& kernel) {
  return kernel.getFnAttribute(kUniformGroups).getValueAsString() == "true";
}

}  // namespace heddle::compiler
