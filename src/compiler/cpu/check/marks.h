// The metadata and attributes that prepare.cpp leaves in the IR for the stages after inlining.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "protocol/cpu/check_abi.h"

namespace heddle::compiler {

// Holds the source name of a variable of the program.
inline constexpr llvm::StringLiteral kSourceNameMark = "heddle.name";
// Marks a pointer that the built-in library made for itself, which needs no check.
inline constexpr llvm::StringLiteral kTrustedMark = "heddle.trusted";
// Marks an access as the source wrote it, unlike the pieces into which a pass may split one.
inline constexpr llvm::StringLiteral kOriginalMark = "heddle.original";
// Marks the load of a whole vector that serves only to assign to some of its components.
inline constexpr llvm::StringLiteral kPartialWriteMark = "heddle.partial";
// Marks the check of an image write.
inline constexpr llvm::StringLiteral kWriteMark = "heddle.write";
// These mark a barrier whose flags do not fence that address space.
inline constexpr llvm::StringLiteral kNoLocalFenceMark = "heddle.no-local-fence";
inline constexpr llvm::StringLiteral kNoGlobalFenceMark = "heddle.no-global-fence";

// Returns the bytes from `pointer` to the end of a private variable, if it is at a constant offset
// from one.
inline std::optional<std::uint64_t> roomInVariable(const llvm::Value* pointer,
                                                   const llvm::DataLayout& layout) {
  llvm::APInt offset(layout.getIndexTypeSizeInBits(pointer->getType()), 0);
  const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(
      pointer->stripAndAccumulateConstantOffsets(layout, offset, true));
  const auto size = variable ? variable->getAllocationSize(layout) : std::nullopt;
  if (!size) return std::nullopt;
  return offset.ult(*size) ? *size - offset.getZExtValue() : 0;
}

// Emits a call of a check service. Operand 1, the Probe, stays 0 until the site gets a number.
inline llvm::CallInst* callCheck(llvm::IRBuilder<>& builder, protocol::CheckService service,
                                 llvm::ArrayRef<llvm::Value*> words = {}) {
  llvm::Type* word = builder.getInt64Ty();
  llvm::FunctionCallee host = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      "__heddle_host_call", word, builder.getInt32Ty(), word, word, word, word);

  llvm::SmallVector<llvm::Value*> arguments{builder.getInt32(service), builder.getInt64(0)};
  append_range(arguments, words);
  arguments.resize(host.getFunctionType()->getNumParams(), builder.getInt64(0));
  return builder.CreateCall(host, arguments);
}

}  // namespace heddle::compiler
