// LLVM's code generator for a level, or for this very processor.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <memory>
#include <string>

#include "compiler/cpu/target/x86/level.h"

namespace llvm {
class TargetMachine;
}  // namespace llvm

namespace heddle::compiler {

// `forHost` tunes for this machine's processor. Beyond the level, code then uses only `features`,
// which are LLVM's names with commas between.
std::unique_ptr<llvm::TargetMachine> createMachine(Level level, bool forHost,
                                                   llvm::StringRef features);

// The same, made once for each combination and kept.
llvm::TargetMachine& sharedMachine(Level level, bool forHost, const std::string& features);

}  // namespace heddle::compiler
