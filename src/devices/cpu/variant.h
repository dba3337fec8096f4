// variants: a kernel's code, compiled again for launches of which more is known. Every fact that it
// assumes is tested at each launch, and it shares the program's variables with the general code.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "devices/cpu/loader.h"
#include "protocol/history_generated.h"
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
  // Indices into Kernel.fixable.
  std::vector<std::uint32_t> fixedArguments;
  // The block of argument values, of which only those of `fixedArguments` count.
  std::vector<std::byte> arguments;

  // Takes all facts of the launch. It reuses the vectors, so that a launch seldom allocates.
  void assignFrom(const runtime::KernelLaunch& launch);

  // Converts to and from the form that the compiler and the history take.
  protocol::VariantT toMessage(const protocol::KernelT& kernel) const;
  static LaunchFacts fromMessage(const protocol::VariantT& message,
                                 const protocol::KernelT& kernel);

  bool holdFor(const runtime::KernelLaunch& launch) const;
  bool hasSameArgument(std::uint32_t index, const runtime::KernelLaunch& launch) const;
  // How many facts these are, and how many `assignFrom` would find.
  std::size_t count() const;
  static std::size_t countOf(const runtime::KernelLaunch& launch);
  std::string describe(const protocol::KernelT& kernel) const;
};

// Estimates how long a variant of the kernel takes to compile.
double compileNanoseconds(const protocol::KernelT& kernel);

struct Variant {
  std::unique_ptr<protocol::KernelT> description;
  std::unique_ptr<LoadedCode> code;
  EntryPoint entryPoint;
};

}  // namespace heddle::cpu
