// Creates LLVM's TargetMachine for an x86-64 level or for the host processor.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <memory>
#include <string>

#include "compiler/cpu/target/x86/level.h"

namespace llvm {
class TargetMachine;
}  // namespace llvm

namespace heddle::compiler {

// `forHost` tunes the code for the host processor. Beyond the level, the code then uses only
// `features`, a comma-separated list of LLVM's feature names.
std::unique_ptr<llvm::TargetMachine> createMachine(Level level, bool forHost,
                                                   llvm::StringRef features);

// Like createMachine, but caches one machine for each combination of arguments.
llvm::TargetMachine& sharedMachine(Level level, bool forHost, const std::string& features);

}  // namespace heddle::compiler
