// How the library calls compiled kernels, and how they call back.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace heddle::protocol {

// Of the arguments, the local memory, each local argument in it, and the private memory.
inline constexpr std::size_t kMemoryAlignment = 128;
// This much on each side of a group's local memory, and of its private memory, is the thread's own
// and holds nothing, so that most accesses to them need no mask.
inline constexpr std::size_t kGroupMemoryMargin = 16 << 10;

inline constexpr std::uint32_t kMaxGroupSize = 8192;

// How far outside of its buffer an inactive lane's address may serve as the base of the others.
inline constexpr std::int64_t kMaxLaneDistance = 1 << 24;

// Code without wide addressing needs every global id and buffer size below this. Then the distance
// between any two addresses that it works with fits in an int.
inline constexpr std::uint64_t kNarrowLimit = (std::uint64_t{1} << 31) - (2 * kMaxLaneDistance);

// If a program has this kernel, one work-item runs it before any other kernel. It takes no
// arguments.
inline constexpr const char* kInitializerKernel = "__heddle_initialize";

struct Launch;

using HostCall = std::uint64_t (*)(const Launch* launch, std::uint32_t service, std::uint64_t a,
                                   std::uint64_t b, std::uint64_t c, std::uint64_t d);

// Dimensions past the last have size 1 and offset 0.
struct Launch {
  std::array<std::uint64_t, 3> globalSize;
  std::array<std::uint64_t, 3> globalOffset;
  std::array<std::uint64_t, 3> groupCount;
  // As enqueued. The last group of a dimension may be smaller.
  std::array<std::uint32_t, 3> localSize;
  std::uint32_t dimensions;
  // The kernel's static part, then its local arguments.
  std::uint64_t localMemorySize;
  std::uint64_t privateMemorySize;
  HostCall hostCall;
};

// Runs groups [firstGroup, endGroup), a range that is not empty, counted with dimension 0 fastest.
// Both memories belong to the calling thread for the call, and need no initial content.
using KernelEntry = void (*)(const Launch* launch, const std::byte* arguments,
                             std::byte* localMemory, std::byte* privateMemory,
                             std::uint64_t firstGroup, std::uint64_t endGroup);

// A group runs as passes of `lanes` work-items, and each pass keeps its own state over barriers.
template <typename Kernel>
std::uint64_t privateMemorySize(const Kernel& kernel, const std::array<std::uint32_t, 3>& local) {
  const std::uint64_t passesPerRow = (local[0] + kernel.lanes - 1) / kernel.lanes;
  return kernel.private_size_fixed +
         (kernel.private_size_per_pass * passesPerRow * local[1] * local[2]);
}

}  // namespace heddle::protocol
