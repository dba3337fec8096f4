// Wraps the passes of a kernel in the loops that make it a protocol::KernelEntry.
#pragma once

#include "compiler/cpu/plan/plan.h"
#include "compiler/cpu/workgroup/barriers.h"

namespace heddle::compiler {

// The functions for a Plan's passes. With barriers, the one pass comes as regions instead.
struct PacketFunctions {
  llvm::Function* unmasked = nullptr;
  llvm::Function* masked = nullptr;
  std::optional<Regions> regions;
  std::uint64_t memorySize = 0;
};

// Returns the function that holds the loops, with the passes inlined, and completes `description`.
llvm::Function* writeGroupLoops(const WorkItem& item, const Plan& plan,
                                const PacketFunctions& packets, protocol::KernelT& description);

}  // namespace heddle::compiler
