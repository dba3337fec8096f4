// Runs the groups of a checked kernel one by one, and answers the calls of
// protocol/cpu/check_abi.h.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "devices/cpu/check/launch_check.h"
#include "protocol/cpu/launch_abi.h"

namespace heddle::cpu {

// A kernel that was compiled for checked mode.
struct CheckedCode {
  const protocol::KernelT& description;
  protocol::KernelEntry entry;
  // Where the program's code, constants and variables lie.
  std::span<const std::byte> memory;
};

// The parameters from `launch` on are those of a protocol::KernelEntry. The kernel's calls for
// other services than checks go on to `launch.hostCall`.
void runChecked(LaunchCheck& check, const CheckedCode& code, const protocol::Launch& launch,
                const std::byte* arguments, std::byte* localMemory, std::byte* privateMemory,
                std::uint64_t firstGroup, std::uint64_t endGroup);

}  // namespace heddle::cpu
