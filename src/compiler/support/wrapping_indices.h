#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler {

// Works around a bug in LLVM 22. Its loop passes guard their code with run-time checks that no
// index wraps, but drop the check of a narrow index, such as `(i + 7) % 16`, if there is one for a
// wider index that starts no lower. This freezes each index whose check would be narrower than 32
// bits, or than another in its loop, which hides it from ScalarEvolution.
void hideWrappingIndices(llvm::Function& function);

}  // namespace heddle::compiler
