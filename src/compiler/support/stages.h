// What `heddle-compiler --print-stage=NAME` shows, which is also what the IR tests read.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace llvm {
class Function;
class raw_ostream;
}  // namespace llvm

namespace heddle::compiler {

// Where to describe `stage`, or null if nobody asked.
llvm::raw_ostream* stageOutput(llvm::StringRef stage);

// Prints and verifies `function` if `stage` was asked for.
void showStage(llvm::StringRef stage, const llvm::Function& function);

// Wrong IR would end as a crash far from its cause, or as a wrong result.
void requireValid(const llvm::Function& function);

}  // namespace heddle::compiler
