#pragma once

#include <string>
#include <vector>

#include "protocol/messages_generated.h"

namespace heddle::compiler {

// Returns the `clang -cc1` arguments for a request. Throws InvalidOptions.
std::vector<std::string> clangArguments(const protocol::RequestT& request);

}  // namespace heddle::compiler
