// How the library calls kernels that were compiled for a CPU, and how they call back.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "protocol/kernel_abi.h"

namespace heddle::protocol {

// A group's local memory and its private memory each have this many unused bytes on both sides. The
// margins belong to the thread, so most accesses to these memories need no mask.
inline constexpr std::size_t kGroupMemoryMargin = 16 << 10;

struct Launch;

using HostCall = std::uint64_t (*)(const Launch* launch, std::uint32_t service, std::uint64_t a,
                                   std::uint64_t b, std::uint64_t c, std::uint64_t d);

// Dimensions past the last have size 1 and offset 0.
struct Launch {
  std::array<std::uint64_t, 3> globalSize;
  std::array<std::uint64_t, 3> globalOffset;
  std::array<std::uint64_t, 3> groupCount;
  // This is the size as enqueued. The last group of a dimension may be smaller.
  std::array<std::uint32_t, 3> localSize;
  std::uint32_t dimensions;
  // Local memory holds the kernel's own local variables, and then its local arguments.
  std::uint64_t localMemorySize;
  std::uint64_t privateMemorySize;
  HostCall hostCall;
};

// Runs groups [firstGroup, endGroup), a range that is not empty, counted with dimension 0 fastest.
// Both memories belong to the calling thread for the call, and need no initial content.
using KernelEntry = void (*)(const Launch* launch, const std::byte* arguments,
                             std::byte* localMemory, std::byte* privateMemory,
                             std::uint64_t firstGroup, std::uint64_t endGroup);

}  // namespace heddle::protocol
