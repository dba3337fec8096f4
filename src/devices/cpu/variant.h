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
  std::optional<runtime::Size3> globalSize;  // With no offset.
  std::vector<std::uint32_t> fixedArguments;
  std::vector<std::byte> arguments;  // The block that holds their values.

  // Reuses its memory.
  void assignFrom(const runtime::KernelLaunch& launch);

  bool holdFor(const runtime::KernelLaunch& launch) const;
  bool hasSameArgument(std::uint32_t index, const runtime::KernelLaunch& launch) const;
  bool areWorthCompiling() const;
  std::string describe(const protocol::KernelT& kernel) const;
};

// A rival is the same kernel in the way that the compiler thinks second best.
enum class Role : std::uint8_t { Incumbent, Candidate };

struct Variant {
  LaunchFacts facts;
  std::unique_ptr<protocol::KernelT> description;
  std::unique_ptr<LoadedCode> code;
  EntryPoint entryPoint;
  // What it took to compile, or to find in the cache.
  double nanosecondsToObtain = 0;
};

}  // namespace heddle::cpu
