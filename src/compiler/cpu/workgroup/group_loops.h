// Wraps a kernel's packets in the loops that make it a protocol::KernelEntry.
//
//   for (each group) for (each packet) packet();
//   for (each group) while (point != end) for (each packet) region[point]();   // With barriers.
#pragma once

#include "compiler/cpu/plan/plan.h"
#include "compiler/cpu/workgroup/barriers.h"

namespace heddle::compiler {

// The functions for a Plan's packets. A kernel with barriers has one kind of packet, which comes as
// regions instead.
struct PacketFunctions {
  llvm::Function* unmasked = nullptr;
  llvm::Function* masked = nullptr;
  std::optional<Regions> regions;
  std::uint64_t memorySize = 0;
};

// Returns the function that holds the loops, with the packets inlined, and completes `description`.
llvm::Function* writeGroupLoops(const WorkItem& item, const Plan& plan,
                                const PacketFunctions& packets, protocol::KernelT& description);

}  // namespace heddle::compiler
