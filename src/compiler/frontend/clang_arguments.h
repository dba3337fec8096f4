#pragma once

#include <string>
#include <vector>

#include "protocol/messages_generated.h"

namespace heddle::compiler {

// The command line of Clang's front end for a request. Throws InvalidOptions.
std::vector<std::string> clangArguments(const protocol::RequestT& request);

}  // namespace heddle::compiler
