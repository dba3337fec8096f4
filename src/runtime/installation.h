// The files that are installed with this library.
#pragma once

#include <string>

#include "os/file.h"

namespace heddle::runtime {

// The path of a file in the folder `heddle` beside this library.
std::string companionPath(const char* name);

std::string compilerPath();

// If the package has been upgraded or removed since this library was loaded, returns a copy in
// memory of the compiler that came with it. Otherwise the result is not open.
os::File copyOfReplacedCompiler();

}  // namespace heddle::runtime
