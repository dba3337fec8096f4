// invariant-sums: reassociates a sum of integer vectors, so that its loop-invariant terms are added
// once before the loop.
//
//   for (...) use((x + a) + b);   ->   t = a + b; for (...) use(x + t);
//
// Integer addition is associative once its `nsw` and `nuw` flags are dropped. No partial sum may
// have another use, since its value changes.
#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler {

// This must come after the last `combine`, which would move the constants back into the loop.
// Returns the number of sums.
unsigned hoistInvariantTerms(llvm::Function& function);

}  // namespace heddle::compiler
