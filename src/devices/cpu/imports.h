#pragma once

#include <string>

namespace heddle::cpu {

// Finds a function that kernels call in SLEEF or in the C library. A function of the application
// with the same name is never chosen.
void* findImport(const std::string& name);

}  // namespace heddle::cpu
