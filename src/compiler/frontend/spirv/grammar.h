// What SPIRV-Headers says about enumerants and instructions.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "protocol/spirv_grammar.h"

namespace heddle::compiler::spirv {

namespace newer = protocol::newer;

// `kind` is "Op", "Capability", "BuiltIn", "StorageClass" or "OpenCL.std". The result lacks that
// prefix.
std::optional<std::string_view> findName(std::string_view kind, unsigned value);

// The same for a message, which gets the number if there is no name.
std::string nameOf(std::string_view kind, unsigned value);

struct Form {
  bool hasResult = false;
  bool hasResultType = false;
};

Form formOf(unsigned opcode);

}  // namespace heddle::compiler::spirv
