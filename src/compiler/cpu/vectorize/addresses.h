#pragma once

#include "compiler/cpu/analysis/linear_address.h"
#include "compiler/cpu/vectorize/packet_writer.h"

namespace heddle::compiler {

// Where the lanes of one part point, in the forms that the ways to reach memory need.
//
// narrow-addressing: the library launches such code only if all that it can reach is smaller than
// kNarrowLimit, and local and private memory always are. An active lane's address lies in its
// buffer. So the low 32 bits of its distance from another pointer into that buffer give the
// address, however the indices have wrapped. That pointer is the first lane's address if that lane
// is active, and else a root that all lanes share.
class Addresses {
 public:
  // All are `bias` bytes past `pointer`.
  Addresses(PacketWriter& writer, llvm::Value* pointer, unsigned vectorIndex,
            std::int64_t bias = 0);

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
  llvm::Value* root(std::int64_t offset);
  llvm::Value* fromRoot(llvm::Value* index, std::int64_t offset);
  std::int64_t offsetOf(unsigned lane) const;
  bool firstLaneIsRight() const;
  bool areLanesClose() const;

  PacketWriter& writer_;
  llvm::IRBuilder<>& builder_;
  llvm::Value* pointer_;
  unsigned vectorIndex_;
  std::int64_t bias_;
  Shape shape_;

  // If the lanes share a root: it, and their distances from it in units of `scale_` bytes.
  LinearAddress path_;
  bool isRooted_ = false;
  std::int64_t scale_ = 8;
  llvm::Value* indices_ = nullptr;

  bool isCertain_ = false;
  // What haveShape looked at.
  llvm::Value* tested_ = nullptr;
};

}  // namespace heddle::compiler
