// LLVM may fold a header that only tests a value into the loop's latches. That makes nested loops
// of one, in which the lanes of a sub-group would no longer start each iteration together. An
// anchor is a side effect that keeps a header from being empty.
#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace heddle::compiler {

// Puts an anchor in each loop header that has none.
void anchorLoopHeaders(llvm::Function& function);

bool hasAnchors(const llvm::Function& function);
void dropAnchors(llvm::Function& function);

}  // namespace heddle::compiler
