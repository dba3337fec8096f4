// What the library and compiled kernels agree on, for any kind of device.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace heddle::protocol {

// The alignment of the block of arguments, of local memory and each local argument in it, and of
// private memory.
inline constexpr std::size_t kMemoryAlignment = 128;
inline constexpr std::uint32_t kMaxGroupSize = 8192;
inline constexpr std::array<unsigned, 5> kCpuSubGroupSizes{4, 8, 16, 32, 64};

// An inactive lane's address may serve as the base for the other lanes, if it lies at most this far
// outside its buffer.
inline constexpr std::int64_t kMaxLaneDistance = 1 << 24;

// Code without wide addressing needs every global id and buffer size below this. Then the distance
// between any two addresses that it works with fits in an int.
inline constexpr std::uint64_t kNarrowLimit = (std::uint64_t{1} << 31) - (2 * kMaxLaneDistance);

// The instruction set of NVIDIA's GPUs. Their driver translates its code for any later one.
inline constexpr const char* kPtxLevel = "sm_80";

// If a program has this kernel, one work-item runs it before any other kernel. It takes no
// arguments.
inline constexpr const char* kInitializerKernel = "__heddle_initialize";

// Returns the private memory that one group needs. A group runs as packets of `lanes` work-items,
// and each packet keeps its own state across barriers.
template <typename Kernel>
std::uint64_t privateMemorySize(const Kernel& kernel, const std::array<std::uint32_t, 3>& local) {
  const std::uint64_t packetsPerRow = (local[0] + kernel.lanes - 1) / kernel.lanes;
  return kernel.private_size_fixed +
         (kernel.private_size_per_packet * packetsPerRow * local[1] * local[2]);
}

}  // namespace heddle::protocol
