// Which work-items run together as one packet.
#pragma once

#include <optional>

#include "compiler/cpu/analysis/packet_layout.h"
#include "compiler/cpu/target/tuning.h"

namespace heddle::compiler {

// It has at least one of the two layouts. With both, masked packets do the edges and what unmasked
// ones give up. A kernel with barriers has only one.
struct Plan {
  static Plan scalar() { return {.unmasked = PacketLayout{}}; }

  std::optional<PacketLayout> unmasked;
  std::optional<PacketLayout> masked;
  // The choice was close enough to be wrong, so the autotuner should time the second best too.
  bool hasCandidate = false;

  const PacketLayout& largest() const { return unmasked ? *unmasked : *masked; }
  bool isScalar() const { return unmasked && unmasked->isScalar(); }
};

// Whether work-items run one at a time whatever it costs.
bool mustBeScalar(const WorkItem& item, const Tuning& tuning);

// The bytes of the function's own private variables.
std::uint64_t privateSize(const llvm::Function& function);
// Whether those of `item` and its callees are too large to have a copy for each lane.
bool hasLargePrivateArrays(const llvm::Function& item, const Tuning& tuning);

}  // namespace heddle::compiler
