// The part of checked mode that comes before inlining, while the program's code can be told from
// the library's and before any pass can exploit a fault.
#pragma once

namespace llvm {
class Module;
}

namespace heddle::compiler {

// Before the built-in library is linked and variables are renamed.
void markOwnCode(llvm::Module& program);

// After that. Checks divisions and images' coordinates, and hides indices from the optimizer.
void prepareChecks(llvm::Module& program);

}  // namespace heddle::compiler
