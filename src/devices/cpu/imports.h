#pragma once

#include <string>

namespace heddle::cpu {

// A function that kernels call in SLEEF or in the C library, never the application's namesake.
void* findImport(const std::string& name);

}  // namespace heddle::cpu
