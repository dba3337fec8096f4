// HEDDLE_PROFILE: a line in a file for each command and each build. docs/debugging.md has the
// format.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/opencl.h"
#include "runtime/settings.h"

namespace heddle::runtime {

struct Activity {
  std::string_view kind;  // Empty for one that is not worth a line.
  std::string name;
  std::uint64_t amount = 0;  // Work-items or bytes.
};

inline bool isProfiling() {
  return !settings().profileFile.empty();
}

Activity transferActivity(cl_command_type type, std::size_t bytes);

// It ran on this thread, and ends now.
void recordActivity(const Activity& activity, std::uint64_t start);

}  // namespace heddle::runtime
