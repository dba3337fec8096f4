#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/messages_generated.h"
#include "runtime/launch.h"

namespace heddle::runtime {

// What a variant may assume.
struct LaunchFacts {
  bool needsWideAddressing = false;
  bool hasDisjointBuffers = false;
  std::optional<Size3> localSize;
  // If this is set, the global offset is also 0.
  std::optional<Size3> globalSize;
  // Indices into Kernel.fixable.
  std::vector<std::uint32_t> fixedArguments;
  // The block of argument values, of which only those of `fixedArguments` count.
  std::vector<std::byte> arguments;

  // Takes all facts of the launch. It reuses the vectors, so that a launch seldom allocates.
  void assignFrom(const KernelLaunch& launch);

  // Converts to and from the form that the compiler and the history take.
  protocol::VariantT toMessage(const protocol::KernelT& kernel) const;
  static LaunchFacts fromMessage(const protocol::VariantT& message,
                                 const protocol::KernelT& kernel);

  bool holdFor(const KernelLaunch& launch) const;
  bool hasSameArgument(std::uint32_t index, const KernelLaunch& launch) const;
  // How many facts these are, and how many `assignFrom` would find.
  std::size_t count() const;
  static std::size_t countOf(const KernelLaunch& launch);
  std::string describe(const protocol::KernelT& kernel) const;
};

}  // namespace heddle::runtime
