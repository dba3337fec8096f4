#pragma once

#include "runtime/descriptor.h"

namespace heddle::runtime {

// Starts a compiler that is not the application's child, and that inherits nothing but `socket`
// and, as its stderr, `errors`. Without that it shares the application's. Returns its process id.
pid_t spawnCompiler(const Descriptor& socket, const Descriptor& errors);

}  // namespace heddle::runtime
