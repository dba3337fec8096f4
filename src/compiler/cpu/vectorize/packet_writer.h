// Where the code of a pass is written, and what each value of the work-item has become there.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "compiler/cpu/analysis/shape_analysis.h"
#include "compiler/cpu/item/work_item.h"
#include "compiler/cpu/target/target.h"
#include "compiler/cpu/vectorize/records.h"

namespace heddle::compiler {

using Values = llvm::SmallVector<llvm::Value*, 4>;

// The lanes that are active: a vector of i1 for each part.
struct Mask {
  Values vectors;
  bool isFull = false;
  bool hasFirstSlot = false;
};

// What stands for a value of the work-item. An exact shape needs only its bases. A shape that is
// not affine needs a vector for each part, and one in between needs both.
struct Widened {
  Values bases;
  Values vectors;
};

// A vector or struct of the work-item becomes an aggregate of vectors.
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
  // Of the code being written. Some lane of it is active, but a part may have none.
  Mask mask;
  Records records;

  unsigned baseCount(const Shape& shape) const;
  unsigned vectorCount(const Shape& shape) const {
    return shape.isExact() ? 0 : layout.interleaveFactor;
  }
  void define(const llvm::Value* original, Widened value) { values_[original] = std::move(value); }

  // The value in the first lane of a part, active or not. `original` is affine.
  llvm::Value* scalar(llvm::Value* original, unsigned vectorIndex);
  llvm::Value* vector(llvm::Value* original, unsigned vectorIndex);
  llvm::Value* lane(llvm::Value* original, unsigned vectorIndex, llvm::Value* index);

  llvm::Type* wide(llvm::Type* type) const { return wideType(type, layout.lanes); }
  llvm::Value* blend(llvm::Value* condition, llvm::Value* ifTrue, llvm::Value* ifFalse);
  llvm::Constant* constantVector(llvm::Type* element,
                                 llvm::function_ref<std::int64_t(unsigned lane)> value) const;

  // A bit for each lane, as an integer.
  llvm::Value* bits(llvm::Value* lanes);
  llvm::Value* any(llvm::Value* lanes) { return builder.CreateIsNotNull(bits(lanes)); }
  llvm::Value* any(const Mask& lanes);
  llvm::Value* all(llvm::Value* lanes);
  // The active lanes in which `condition` is `wanted`.
  Mask where(llvm::Value* condition, bool wanted);

  // Memory that an inactive lane may read or write instead.
  llvm::Value* sink(llvm::Type* pointerType);
  // The flat `pointer` if the part has an active lane, else the sink.
  llvm::Value* safePointer(llvm::Value* pointer, unsigned vectorIndex);

  llvm::BasicBlock* newBlock(const llvm::Twine& name);
  Values choose(llvm::Value* condition, llvm::function_ref<Values()> ifTrue,
                llvm::function_ref<Values()> ifFalse);
  // Writes a loop over the active lanes of a part, lowest first, and gathers what `body` returns.
  llvm::Value* forEachLane(unsigned vectorIndex, llvm::Type* resultType,
                           llvm::function_ref<llvm::Value*(llvm::Value* lane)> body);

 private:
  llvm::Value* splat(llvm::Value* value);
  llvm::Value* advance(llvm::Value* value, llvm::Constant* offset);
  llvm::Value* extractLane(llvm::Value* value, llvm::Type* type, llvm::Value* index);
  llvm::Value* insertLane(llvm::Value* into, llvm::Value* value, llvm::Value* index);

  llvm::Function& packet_;
  llvm::DenseMap<const llvm::Value*, Widened> values_;
  // Vectors made from bases, which are good for the rest of `spreadIn_`.
  llvm::DenseMap<std::pair<const llvm::Value*, unsigned>, llvm::Value*> spread_;
  llvm::BasicBlock* spreadIn_ = nullptr;
};

}  // namespace heddle::compiler
