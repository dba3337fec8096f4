// What prepare.cpp leaves in the IR for the steps after inlining.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "protocol/cpu/check_abi.h"

namespace heddle::compiler {

// On a variable of the program: its name in the source.
inline constexpr llvm::StringLiteral kSourceNameMark = "heddle.name";
// On a pointer that the built-in library made for itself.
inline constexpr llvm::StringLiteral kTrustedMark = "heddle.trusted";
// On an access as it was written, and not a piece of one.
inline constexpr llvm::StringLiteral kOriginalMark = "heddle.original";
// On a load of a whole vector, of which the source only assigns to a part.
inline constexpr llvm::StringLiteral kPartialWriteMark = "heddle.partial";
// On the check of an image that is written.
inline constexpr llvm::StringLiteral kWriteMark = "heddle.write";
// On a barrier whose flags leave that memory out.
inline constexpr llvm::StringLiteral kNoLocalFenceMark = "heddle.no-local-fence";
inline constexpr llvm::StringLiteral kNoGlobalFenceMark = "heddle.no-global-fence";

// The bytes from `pointer` to the end of a private variable, if it is a constant offset from one.
inline std::optional<std::uint64_t> roomInVariable(const llvm::Value* pointer,
                                                   const llvm::DataLayout& layout) {
  llvm::APInt offset(layout.getIndexTypeSizeInBits(pointer->getType()), 0);
  const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(
      pointer->stripAndAccumulateConstantOffsets(layout, offset, true));
  const auto size = variable ? variable->getAllocationSize(layout) : std::nullopt;
  if (!size) return std::nullopt;
  return offset.ult(*size) ? *size - offset.getZExtValue() : 0;
}

// Its Probe, operand 1, is 0 until the site has a number.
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
