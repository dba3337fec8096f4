#pragma once

#include "devices/cpu/host_call.h"
#include "devices/cpu/kernel_code.h"
#include "devices/cpu/pool.h"
#include "runtime/launch.h"

namespace heddle::cpu {

// Code, and all that one run of it takes.
struct Grid {
  CpuKernelCode* kernel = nullptr;
  const EntryPoint* code = nullptr;
  runtime::Range range;
  std::span<const std::byte> arguments;
  std::uint64_t localMemorySize = 0;
  Caller caller;
  // Set if the code is a rival, which may have to give way midway.
  Autotuner* trial = nullptr;
};

// Each of these returns when every group has run, and throws if there is no memory for one.
void runAlone(const Grid& grid);
void runShared(const Grid& grid, Pool& pool, unsigned threads);

// Also runs the kernels that it enqueues.
void runLaunch(runtime::KernelLaunch& launch, Pool& pool, unsigned threads);

}  // namespace heddle::cpu
