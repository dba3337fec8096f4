// A plan says which work-items run together as one packet.
#pragma once

#include <optional>

#include "compiler/cpu/analysis/packet_layout.h"
#include "compiler/cpu/target/tuning.h"

namespace heddle::compiler {

// A plan has at least one of the two layouts. If it has both, masked packets run the edges of the
// range and rerun the unmasked packets that give up. A kernel with barriers has only one layout.
struct Plan {
  static Plan scalar() { return {.unmasked = PacketLayout{}}; }

  std::optional<PacketLayout> unmasked;
  std::optional<PacketLayout> masked;
  // Whether the choice was close enough to be wrong, so that the autotuner should also time the
  // second best.
  bool hasCandidate = false;

  const PacketLayout& largest() const { return unmasked ? *unmasked : *masked; }
  bool isScalar() const { return unmasked && unmasked->isScalar(); }
};

// Whether work-items must run one at a time, whatever the cost model says.
bool mustBeScalar(const WorkItem& item, const Tuning& tuning);

// Returns the size in bytes of the function's own private variables.
std::uint64_t privateSize(const llvm::Function& function);
// Whether the private variables of `item` and its callees are too large to replicate for each lane.
bool hasLargePrivateArrays(const llvm::Function& item, const Tuning& tuning);

}  // namespace heddle::compiler
