// HEDDLE_PROFILE: a line in a file for each command and each build. docs/debugging.md has the
// format.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "protocol/executable_generated.h"
#include "runtime/opencl.h"
#include "runtime/settings.h"

namespace heddle::runtime {

struct Activity {
  // It is empty for an activity that is not recorded.
  std::string_view kind;
  std::string name;
  std::uint64_t amount = 0;  // Work-items or bytes.
};

inline bool isProfiling() {
  return !settings().profileFile.empty();
}

Activity transferActivity(cl_command_type type, std::size_t bytes);

// Records an activity that ran on this thread from `start` until now.
void recordActivity(const Activity& activity, std::uint64_t start);

// For HEDDLE_PROFILE_EXPLAIN: records which code a launch ran, and that code's explanation once.
void recordExplanation(const protocol::KernelT& code, std::uint64_t start);

}  // namespace heddle::runtime
