// Runs the groups of a checked kernel one by one, and answers the calls of protocol/check_abi.h.
#pragma once

#include "devices/cpu/launch.h"

namespace heddle::cpu {

// Takes what a protocol::KernelEntry takes.
void runChecked(const Grid& grid, const protocol::Launch& launch, const std::byte* arguments,
                std::byte* localMemory, std::byte* privateMemory, std::uint64_t firstGroup,
                std::uint64_t endGroup);

}  // namespace heddle::cpu
