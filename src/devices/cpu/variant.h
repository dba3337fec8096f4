// variants: a kernel's code, compiled again for launches of which more is known. Every fact that it
// assumes is tested at each launch, and it shares the program's variables with the general code.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "devices/cpu/loader.h"
#include "protocol/executable_generated.h"
#include "runtime/launch.h"

namespace heddle::cpu {

struct EntryPoint {
  const protocol::KernelT* description = nullptr;
  void* function = nullptr;
  const LoadedCode* object = nullptr;
};

// What a variant may assume.
struct LaunchFacts {
  bool needsWideAddressing = false;
  bool hasDisjointBuffers = false;
  std::optional<runtime::Size3> localSize;
  // If this is set, the global offset is also 0.
  std::optional<runtime::Size3> globalSize;
  std::vector<std::uint32_t> fixedArguments;
  // The block of argument values, of which only those of `fixedArguments` count.
  std::vector<std::byte> arguments;

  // Takes all facts of the launch. It reuses the vectors, so that a launch seldom allocates.
  void assignFrom(const runtime::KernelLaunch& launch);

  bool holdFor(const runtime::KernelLaunch& launch) const;
  bool hasSameArgument(std::uint32_t index, const runtime::KernelLaunch& launch) const;
  bool areWorthCompiling() const;
  std::string describe(const protocol::KernelT& kernel) const;
};

// The incumbent is the compiler's first choice for a kernel, and the candidate its second.
enum class Role : std::uint8_t { Incumbent, Candidate };

struct Variant {
  LaunchFacts facts;
  std::unique_ptr<protocol::KernelT> description;
  std::unique_ptr<LoadedCode> code;
  EntryPoint entryPoint;
  // The time that it took to compile, or to find in the cache.
  double nanosecondsToObtain = 0;
};

}  // namespace heddle::cpu
