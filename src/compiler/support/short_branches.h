// Turning one branch into selects, for the if-conversion of either back end.
#pragma once

#include <llvm/IR/Instructions.h>

namespace heddle::compiler {

// Whether an instruction may run for a work-item that would not have reached it.
using IsHarmless = llvm::function_ref<bool(const llvm::Instruction&)>;

// Converts a conditional branch whose sides meet at once, if each is empty or one block of at most
// `maxSize` harmless instructions. It may erase those blocks and the one where they meet.
bool ifConvert(llvm::BranchInst& branch, std::size_t maxSize, IsHarmless isHarmless);

}  // namespace heddle::compiler
