#pragma once

#include "compiler/cpu/target/target.h"

namespace heddle::compiler {

// Returns null if the request names no instruction set of this architecture.
std::unique_ptr<Target> makeAarch64Target(const protocol::RequestT& request);

}  // namespace heddle::compiler
