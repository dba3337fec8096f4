// Cross-lane operations within one vector, done in registers.
#pragma once

#include "compiler/cpu/vectorize/packet_writer.h"
#include "compiler/support/primitives.h"

namespace heddle::compiler {

// Emits a call to the ballot, shuffle, reduce or scan primitive.
void writeAcrossLanes(PacketWriter& writer, llvm::CallInst& call);

class LaneCombiner {
 public:
  LaneCombiner(PacketWriter& writer, LaneOperation operation)
      : writer_(writer), operation_(operation) {}

  llvm::Value* combine(llvm::Value* a, llvm::Value* b) const;
  // Returns one vector of `original`, with a value that changes nothing in the inactive lanes.
  llvm::Value* activeLanes(llvm::Value* original, unsigned vectorIndex) const;
  // Reduces each group of `cluster` adjacent lanes, and gives the result to all of them.
  llvm::Value* reduce(llvm::Value* vector, unsigned cluster) const;
  llvm::Value* scan(llvm::Value* vector, bool inclusive) const;

 private:
  llvm::Constant* identity(llvm::Type* type) const;
  llvm::Constant* neutral(llvm::Type* type) const;
  llvm::Value* shiftUp(llvm::Value* vector, unsigned distance, llvm::Constant* fill) const;

  PacketWriter& writer_;
  LaneOperation operation_;
};

}  // namespace heddle::compiler
