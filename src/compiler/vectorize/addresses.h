#pragma once

#include "compiler/vectorize/linear_address.h"
#include "compiler/vectorize/pass_writer.h"

namespace heddle::compiler {

// Where the lanes of one part point, in the forms that the ways to reach memory need.
//
// Unless addressing is wide, no buffer reaches 2 GiB. The low 32 bits of a distance from a pointer
// into the same buffer therefore give the address, however the indices may have wrapped.
class Addresses {
 public:
  // All are `bias` bytes past `pointer`.
  Addresses(PassWriter& writer, llvm::Value* pointer, unsigned part, std::int64_t bias = 0);

  const Shape& shape() const { return shape_; }
  // Whether the active lanes surely have the shape's offsets from base().
  bool isCertain() const { return isCertain_; }
  // Tests that at run time.
  llvm::Value* haveShape();
  llvm::Value* base();
  // Whether the places of the inactive lanes, in all parts, exist and belong to this thread alone.
  bool areAllOwned() const;

  llvm::Value* vector(std::int64_t offset);
  // The sink for an inactive lane, if the access `isMasked`.
  llvm::Value* ofLane(unsigned lane, bool isMasked);

 private:
  llvm::Value* distance(bool ofAllLanes);
  llvm::Value* fromRoot(llvm::Value* index, std::int64_t offset, unsigned part);
  std::int64_t offsetOf(unsigned lane) const;
  bool firstLaneIsRight() const;

  PassWriter& writer_;
  llvm::IRBuilder<>& builder_;
  llvm::Value* pointer_;
  unsigned part_;
  std::int64_t bias_;
  Shape shape_;

  // If the lanes share a root: it, and their distances from it in units of `scale_` bytes.
  LinearAddress path_;
  bool isRooted_ = false;
  std::int64_t scale_ = 8;
  llvm::Value* indices_ = nullptr;

  bool isCertain_ = false;
};

}  // namespace heddle::compiler
