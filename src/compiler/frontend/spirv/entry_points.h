#pragma once

#include "compiler/frontend/spirv/translation.h"

namespace heddle::compiler::spirv {

// Turns execution modes and parameter types into the metadata that Clang gives a kernel. An
// initializer becomes a program-scope constructor instead.
std::vector<EntryPoint> translateEntryPoints(Translation& translation);

}  // namespace heddle::compiler::spirv
