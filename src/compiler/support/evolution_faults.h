// Keeps LLVM 22's ScalarEvolution from the conclusions that it gets wrong.
#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler {

// Hides a counter that falls by more than 1 from an exit's test, where the trip count may be wrong.
void hideFallingCounters(llvm::Function& function);

}  // namespace heddle::compiler
