// What Linux says about the cores and the memory that this process may use.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/opencl.h"

namespace heddle::cpu {

// The core of each compute unit. There are as many units as HEDDLE_THREADS says, or else as the
// affinity mask and the control group's quota allow, so a core may occur several times or never.
std::vector<int> coresOfComputeUnits();

// Those of the main thread's affinity mask. If OpenMP has bound that thread to one of its places,
// those of all places.
std::vector<int> allowedCores();

void confineThisThread(std::span<const int> cores);

std::uint64_t usableMemory();
unsigned clockMegahertz();

// The same text for all cores that share that NUMA node or cache.
std::optional<std::string> domainOf(int core, cl_device_affinity_domain domain);

// Whether the calling thread has that much stack left.
bool hasStack(std::size_t size);

}  // namespace heddle::cpu
