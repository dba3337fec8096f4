// Stride analysis. Finds how the address of a load or store changes from lane to lane, from one
// iteration of its loop to the next, and from one packet or group to the next. All distances are in
// bytes.
#pragma once

#include <llvm/IR/Instructions.h>

#include <optional>
#include <set>
#include <vector>

#include "compiler/cpu/analysis/packet_layout.h"
#include "compiler/cpu/analysis/shape_analysis.h"
#include "compiler/support/loop_facts.h"

namespace heddle::compiler {

// Returns the number of bytes that a load or store accesses.
inline unsigned accessSize(const llvm::Instruction& access) {
  return access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
}

// An address that is exactly `start + iteration * stride`. It does not depend on a packet layout,
// so it also serves the loops of scalar kernels.
struct StridedAddress {
  static std::optional<StridedAddress> of(llvm::Value* pointer, const llvm::Loop& loop,
                                          LoopFacts& facts);

  const llvm::SCEV* start = nullptr;
  std::int64_t stride = 0;
};

class AddressMotion {
 public:
  // `function` must be the work-item function or a copy of it, with normalized control flow.
  AddressMotion(llvm::Function& function, const WorkItem& item, const PacketLayout& packet);

  llvm::Function& function() const { return function_; }
  const WorkItem& item() const { return item_; }
  const PacketLayout& packet() const { return packet_; }
  const ControlFlow& flow() const { return flow_; }
  const ShapeAnalysis& shapes() const { return shapes_; }
  LoopFacts& loopFacts() { return loopFacts_; }
  // Returns the innermost loop that contains the access, or null.
  const llvm::Loop* loopOf(const llvm::Instruction& access) const {
    return loopFacts_.loops.getLoopFor(access.getParent());
  }

  Shape byLane(const llvm::Instruction& access) const;
  // Whether the lanes are too far apart, or too irregular, for a few vector accesses to serve them.
  bool isScattered(const llvm::Instruction& access) const;

  // Returns the stride in the innermost loop, modulo 2^32. With narrow addressing that determines
  // the address, and otherwise it is only a guess. Returns null if there is no loop or the stride
  // is not loop-invariant.
  const llvm::SCEV* byIteration(const llvm::Instruction& access);
  std::optional<std::int64_t> constantByIteration(const llvm::Instruction& access);

  // The next two results are guesses, so only heuristics may rely on them.

  // Returns the distance to the same lane's address in the next row of work-items.
  std::optional<std::int64_t> byRow(const llvm::Instruction& access);
  // Returns the distance to the same lane's address in the next group, or in the next packet if the
  // kernel ignores groups.
  std::optional<std::int64_t> byGroup(const llvm::Instruction& access);

 private:
  llvm::Function& function_;
  const WorkItem& item_;
  PacketLayout packet_;
  ControlFlow flow_;
  ShapeAnalysis shapes_;
  LoopFacts loopFacts_;
  // These are computed on first use.
  std::optional<ShapeAnalysis> rows_;
  std::optional<ShapeAnalysis> groups_;
};

// For each base of an affine `address`, returns the offsets of the cache lines that its slots
// touch.
std::vector<std::set<std::int64_t>> cacheLinesOf(const Shape& address, SimdLayout layout);

}  // namespace heddle::compiler
