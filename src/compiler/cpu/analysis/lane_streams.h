// Finds the loads by which each lane reads forward through a string or row of its own. See
// memory/gather_coalescing.h for what becomes of them.
#pragma once

#include "compiler/cpu/analysis/access_groups.h"
#include "compiler/cpu/analysis/address_motion.h"

namespace heddle::compiler {

// What one fetch brings each lane.
inline constexpr unsigned kFetchBytes = 16;

// Coalescing lengthens the build, so only a variant has it.
inline bool mayCoalesceGathers(const WorkItem& item) {
  return item.isHot && !item.wideAddressing && item.optimizations->allows("gather-coalescing");
}

// How many iterations one fetch would serve, or 0 if `load` cannot be coalesced.
unsigned iterationsPerFetch(llvm::LoadInst& load, AddressMotion& motion,
                            const AccessGroups& groups);

}  // namespace heddle::compiler
