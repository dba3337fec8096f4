#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler {

// LLVM's loop passes guard their code with tests that no index wraps. LLVM 22 drops the test of a
// narrow index, such as `(i + 7) % 16`, if it has one of a wider index that starts no lower. So in
// loops that would need tests of several widths, this hides all but 32-bit indices from it.
void hideWrappingIndices(llvm::Function& function);

}  // namespace heddle::compiler
