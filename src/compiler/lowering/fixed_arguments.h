// The arguments that a variant takes as constants.
#pragma once

#include <llvm/IR/Function.h>

#include "protocol/messages_generated.h"

namespace heddle::compiler {

// Lists in `description` those that are worth fixing.
void findFixableArguments(const llvm::Function& kernel, protocol::KernelT& description);

// Does nothing if some of those bytes are listed already.
void addFixable(protocol::KernelT& description, unsigned argument, unsigned offset, unsigned size);

// Return the variant's value for an argument, or for a part of one, or null.
llvm::Constant* fixedValue(const llvm::Argument& argument, const protocol::VariantT& variant);
llvm::Constant* fixedBytes(const protocol::VariantT& variant, unsigned argument,
                           std::uint64_t offset, llvm::Type* type, const llvm::DataLayout& layout);

}  // namespace heddle::compiler
