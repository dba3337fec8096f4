#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler {

// invariant-sums: in a sum of integer vectors, adds up before the loop all terms that the loop does
// not change. Integer addition is associative once it has lost its promises not to wrap, and no
// partial sum may have another use. This must come after the last `combine`, which would move the
// constants back in. Returns the number of sums.
unsigned hoistInvariantTerms(llvm::Function& function);

}  // namespace heddle::compiler
