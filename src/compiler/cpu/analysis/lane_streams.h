// Finds the loads with which each lane reads sequentially through a string or row of its own. See
// memory/gather_coalescing.h for the transformation that uses them.
#pragma once

#include "compiler/cpu/analysis/access_groups.h"
#include "compiler/cpu/analysis/address_motion.h"

namespace heddle::compiler {

// One coalesced fetch loads this many bytes for each lane.
inline constexpr unsigned kFetchBytes = 16;

// Coalescing lengthens the build, so only the variant of a hot kernel gets it.
inline bool mayCoalesceGathers(const WorkItem& item) {
  return item.isHot && !item.wideAddressing && item.optimizations->allows("gather-coalescing");
}

// Returns how many iterations one fetch would serve, or 0 if `load` cannot be coalesced.
unsigned iterationsPerFetch(llvm::LoadInst& load, AddressMotion& motion,
                            const AccessGroups& groups);

}  // namespace heddle::compiler
