// What Linux says about the cores and the memory that this process may use.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace heddle::os {

// The cores of the main thread's affinity mask. If OpenMP has bound that thread to one of its
// places, they are the cores of all places.
std::vector<int> allowedCores();

// The cores of the calling thread's affinity mask. It is empty if the system does not tell.
std::vector<int> coresOfThisThread();

void confineThisThread(std::span<const int> cores);

// How many of that many cores the quotas of the process's control groups can keep busy.
std::size_t coresWithinQuota(std::size_t cores);

// The machine's memory, or the lowest limit of the process's control groups.
std::uint64_t usableMemory();

// AT_HWCAP and AT_HWCAP2.
std::array<std::uint64_t, 2> processorCapabilities();

std::uint64_t largestCacheSize();
// This is 0 if the system does not tell.
unsigned clockMegahertz();

// Each returns the same text for all cores that share the NUMA node, or the cache of that level.
std::string numaNodeOf(int core);
std::optional<std::string> sharersOfCache(int core, std::uint64_t wantedLevel);

}  // namespace heddle::os
