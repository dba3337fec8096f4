#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler {

// The application's own memory may start anywhere, so no access to a buffer may become an
// instruction that needs alignment.
void forgetAlignment(llvm::Function& function);

}  // namespace heddle::compiler
