// Prints stages for `heddle-compiler --print-stage=NAME`. The pipeline tests read it.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace llvm {
class Function;
class raw_ostream;
}  // namespace llvm

namespace heddle::compiler {

// Returns the stream to print `stage` to, or null if it was not asked for.
llvm::raw_ostream* stageOutput(llvm::StringRef stage);

// Prints and verifies `function` if `stage` was asked for.
void showStage(llvm::StringRef stage, const llvm::Function& function);

// Throws if the verifier rejects `function`. Invalid IR would otherwise cause a crash far from its
// origin, or a wrong result.
void requireValid(const llvm::Function& function);

}  // namespace heddle::compiler
