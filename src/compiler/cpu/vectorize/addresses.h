#pragma once

#include "compiler/cpu/analysis/linear_address.h"
#include "compiler/cpu/vectorize/packet_writer.h"

namespace heddle::compiler {

// The addresses of one vector's lanes, as a scalar base, a vector of pointers or single pointers,
// whichever an access needs.
//
// narrow-addressing: computes addresses from 32-bit offsets, so that an index that may wrap still
// gives a dense access, and a gather takes 32-bit indices.
//
//   gather(a + zext(i + <0, 1, 2, ...>))   ->   load(a + zext(i))
//
// The library launches such code only if all memory that it can reach is smaller than kNarrowLimit,
// as local and private memory always are. An active lane's address lies in its buffer. So the low
// 32 bits of its distance from another pointer into that buffer determine the address, however the
// indices have wrapped. That other pointer is the first lane's address if that lane is active, and
// otherwise a root pointer that all lanes share.
class Addresses {
 public:
  // Each lane's address is `bias` bytes past its value of `pointer`.
  Addresses(PacketWriter& writer, llvm::Value* pointer, unsigned vectorIndex,
            std::int64_t bias = 0);

  llvm::Value* pointer() const { return pointer_; }
  const Shape& shape() const { return shape_; }
  // Whether the active lanes provably lie at the shape's offsets from base().
  bool isCertain() const { return isCertain_; }
  bool canTestShape() const;
  // Emits a run-time test of the same. Unless isCertain(), this must precede base().
  llvm::Value* emitShapeTest();
  llvm::Value* base();
  // Whether the addresses of the inactive lanes, in all vectors, are valid and used by no other
  // thread.
  bool areAllOwned() const;

  llvm::Value* vector(std::int64_t offset);
  // Returns one lane's address. If `isMasked`, an inactive lane gets the sink instead.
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

  // If the lanes share a root pointer, `path_` leads from it to their addresses, and `indices_`
  // holds their distances from it in units of `scale_` bytes.
  LinearAddress path_;
  bool isRooted_ = false;
  std::int64_t scale_ = 8;
  llvm::Value* indices_ = nullptr;

  bool isCertain_ = false;
  // These are the frozen addresses or indices that emitShapeTest tested.
  llvm::Value* tested_ = nullptr;
};

}  // namespace heddle::compiler
