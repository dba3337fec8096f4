// The first stage of checked mode. It runs before inlining, while the program's code can still be
// told from the built-in library's, and before any pass can exploit undefined behaviour.
#pragma once

namespace llvm {
class Module;
}

namespace heddle::compiler {

// Call this before the built-in library is linked and variables are renamed.
void markOwnCode(llvm::Module& program);

// Call this after the built-in library is linked. It adds checks of divisors and image coordinates,
// and hides indices from the optimizer.
void prepareChecks(llvm::Module& program);

}  // namespace heddle::compiler
