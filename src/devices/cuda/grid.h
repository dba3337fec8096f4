// Turns a range into the grids that a GPU runs.
#pragma once

#include "devices/cuda/module.h"
#include "protocol/nvptx_abi.h"
#include "runtime/range.h"

namespace heddle::cuda {

// Chooses the local size of a launch that gives none.
runtime::Size3 suggestLocalSize(const protocol::KernelT& kernel, const runtime::Size3& global,
                                unsigned multiprocessors);

// What a kernel that calls the host needs to know. See HeddleGrid.
struct Services {
  std::uint64_t log = 0;
  std::uint64_t defaultQueue = 0;
  std::uint64_t scope = 0;
};

// Adds the launch to the GPU's stream. Its local arguments hold their offsets.
void launchGrids(Gpu& gpu, const EntryPoint& code, const runtime::Range& range,
                 std::span<const std::byte> arguments, std::uint64_t localMemorySize,
                 const Services& services);

}  // namespace heddle::cuda
