#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler {

// In a sum of integer vectors, adds up before the loop all terms that the loop does not change.
// This must come after the last `combine`, which would move the constants back in.
unsigned hoistInvariantTerms(llvm::Function& function);

}  // namespace heddle::compiler
