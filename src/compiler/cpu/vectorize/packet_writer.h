// The state of code generation for a packet: the insertion point, the current mask, and the map
// from each scalar value to its vectorized form.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "compiler/cpu/analysis/shape_analysis.h"
#include "compiler/cpu/item/work_item.h"
#include "compiler/cpu/target/target.h"
#include "compiler/cpu/vectorize/records.h"

namespace heddle::compiler {

using Values = llvm::SmallVector<llvm::Value*, 4>;

// The active lanes, as one vector of i1 for each vector of the packet.
struct Mask {
  Values vectors;
  // These say what is known at compile time: that all slots are active, or that the first is.
  bool isFull = false;
  bool hasFirstSlot = false;
};

// The vectorized form of a scalar value. An exact affine shape needs only scalar bases, and a shape
// that is not affine needs only vectors. An affine shape that may have wrapped needs both.
struct Widened {
  Values bases;
  Values vectors;
};

// Returns the type that holds `type` for all lanes. A vector or struct type becomes a struct of
// vectors, one for each component.
llvm::Type* wideType(llvm::Type* type, unsigned lanes);

class PacketWriter {
 public:
  PacketWriter(llvm::Function& item, llvm::Function& packet, const ShapeAnalysis& shapes,
               const Target& target, const WorkItem& facts);

  llvm::IRBuilder<> builder;
  const ShapeAnalysis& shapes;
  const Target& target;
  Optimizations& optimizations;
  const SimdLayout layout;
  const bool wideAddressing;
  const bool isHot;
  const llvm::DenseSet<const llvm::Instruction*> unguarded;
  // This is the mask of the code being emitted. At least one slot is active, but a single vector
  // may have no active lane.
  Mask mask;
  Records records;

  unsigned baseCount(const Shape& shape) const;
  unsigned vectorCount(const Shape& shape) const {
    return shape.isExact() ? 0 : layout.interleaveFactor;
  }
  void define(const llvm::Value* original, Widened value) { values_[original] = std::move(value); }

  // Returns the value in a vector's first lane, active or not. `original` must be affine.
  llvm::Value* scalar(llvm::Value* original, unsigned vectorIndex);
  llvm::Value* vector(llvm::Value* original, unsigned vectorIndex);
  llvm::Value* lane(llvm::Value* original, unsigned vectorIndex, llvm::Value* index);

  llvm::Type* wide(llvm::Type* type) const { return wideType(type, layout.lanes); }
  llvm::Value* blend(llvm::Value* condition, llvm::Value* ifTrue, llvm::Value* ifFalse);
  llvm::Constant* constantVector(llvm::Type* element,
                                 llvm::function_ref<std::int64_t(unsigned lane)> value) const;

  // Converts a vector of i1 to an integer with one bit per lane.
  llvm::Value* bits(llvm::Value* lanes);
  llvm::Value* any(llvm::Value* lanes) { return builder.CreateIsNotNull(bits(lanes)); }
  llvm::Value* any(const Mask& lanes);
  llvm::Value* all(llvm::Value* lanes);
  // Returns the active lanes in which `condition` equals `wanted`.
  Mask where(llvm::Value* condition, bool wanted);

  // Returns the sink: scratch memory that an inactive lane may access in place of its own address.
  llvm::Value* sink(llvm::Type* pointerType);
  // Returns the scalar `pointer` if the vector has an active lane, and otherwise the sink.
  llvm::Value* safePointer(llvm::Value* pointer, unsigned vectorIndex);

  llvm::BasicBlock* newBlock(const llvm::Twine& name);
  // Emits a branch that is expected to be taken, and merges the results of its sides with phis.
  Values choose(llvm::Value* condition, llvm::function_ref<Values()> ifTrue,
                llvm::function_ref<Values()> ifFalse);
  // Emits a loop over the active lanes of a vector, lowest first, and collects the results of
  // `body` in a vector.
  llvm::Value* forEachLane(unsigned vectorIndex, llvm::Type* resultType,
                           llvm::function_ref<llvm::Value*(llvm::Value* lane)> body);

 private:
  llvm::Value* splat(llvm::Value* value);
  llvm::Value* advance(llvm::Value* value, llvm::Constant* offset);
  llvm::Value* extractLane(llvm::Value* value, llvm::Type* type, llvm::Value* index);
  llvm::Value* insertLane(llvm::Value* into, llvm::Value* value, llvm::Value* index);

  llvm::Function& packet_;
  llvm::DenseMap<const llvm::Value*, Widened> values_;
  // Caches the vectors that were expanded from scalar bases. They are valid only in the block
  // `spreadIn_`.
  llvm::DenseMap<std::pair<const llvm::Value*, unsigned>, llvm::Value*> spread_;
  llvm::BasicBlock* spreadIn_ = nullptr;
};

}  // namespace heddle::compiler
