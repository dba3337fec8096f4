#pragma once

#include "devices/cpu/host_call.h"
#include "devices/cpu/kernel_code.h"
#include "devices/cpu/pool.h"
#include "runtime/launch.h"

namespace heddle::cpu {

// A kernel's code, with all that one run of it needs.
struct Grid {
  CpuKernelCode* kernel = nullptr;
  const EntryPoint* code = nullptr;
  runtime::Range range;
  std::span<const std::byte> arguments;
  std::uint64_t localMemorySize = 0;
  Caller caller;
  // This is set if the code is an autotuner's challenger, which may have to hand over the launch
  // midway.
  Autotuner* trial = nullptr;
};

// Each of these returns when every group has run, and throws if there is no memory for one.
void runAlone(const Grid& grid);
void runShared(const Grid& grid, Pool& pool, unsigned threads);

// Runs a launch of the host, and then the kernels that it has enqueued.
void runLaunch(const runtime::KernelLaunch& launch, Pool& pool, unsigned threads);

}  // namespace heddle::cpu
