// What a device can do, as data. The queries, the validation and the compiler all read it.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <vector>

#include "protocol/features.h"
#include "runtime/opencl.h"

namespace heddle::runtime {

using Size3 = std::array<std::size_t, 3>;

// These limits are the same on every device. That of private memory is for a whole group.
inline constexpr std::size_t kMaxPrivateMemorySize = 1 << 30;
inline constexpr std::size_t kMaxArgumentsSize = 4096;

// A buffer that moves has no one address. And programs take Intel's sub-groups for a sign that
// those have 8 or 16 work-items.
inline constexpr std::array kWithheldOnGpus{
    "cl_ext_buffer_device_address", "cl_intel_subgroup_local_block_io", "cl_intel_subgroups",
    "cl_intel_subgroups_char",      "cl_intel_subgroups_long",          "cl_intel_subgroups_short"};

// What the compiler makes code for.
struct Target {
  // The level of the instruction set, by the name that HEDDLE_CPU takes. SVE's ends in its width.
  std::string level;
  // Identifies the processor's model and features if code may use all of them. It is empty if code
  // must keep to the level.
  std::string host;
  // If `host` is set, the features beyond the level, as LLVM's names with commas between.
  std::string features;
};

struct DeviceDescription {
  cl_device_type type = CL_DEVICE_TYPE_CPU;
  std::string name;
  Target target;
  // The extensions and the features of OpenCL C that it lacks, of those in protocol/features.h.
  std::vector<std::string> withheld;

  unsigned cacheLineSize = 0;
  std::size_t localMemorySize = 0;
  std::size_t constantMemorySize = 0;
  // Otherwise constant memory is like any other, and more of it works too.
  bool enforcesConstantMemorySize = false;
  // Of every buffer, and so of a sub-buffer's origin.
  std::size_t bufferAlignment = 0;
  cl_device_svm_capabilities svm = 0;
  // Fills new memory with a pattern, which shows up programs that count on zeros.
  bool scramblesNewMemory = false;

  std::size_t maxGroupSize = 0;
  Size3 maxItemSizes{};
  std::size_t preferredGroupMultiple = 0;
  std::vector<std::size_t> subGroupSizes;
  // If it is not 0, this many neighbouring work-items of every kernel run in lockstep.
  unsigned warpSize = 0;

  bool isCpu() const { return type == CL_DEVICE_TYPE_CPU; }
  bool reachesAllHostMemory() const { return (svm & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) != 0; }

  bool withholds(std::string_view capability) const {
    return std::ranges::count(withheld, capability) != 0;
  }

  std::vector<protocol::Capability> offeredOf(std::span<const protocol::Capability> all) const {
    std::vector<protocol::Capability> offered(all.begin(), all.end());
    std::erase_if(offered, [&](const auto& capability) { return withholds(capability.name); });
    return offered;
  }
};

}  // namespace heddle::runtime
