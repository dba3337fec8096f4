// packed-records: a load of records, such as float4, is deinterleaved into one vector per field,
// and a store interleaves them again. If the code in between treats all fields alike, it can run on
// the records in their memory order, and both shuffles go away.
//
//   x, y = deinterleave(load(a));
//   store(b, interleave(x * k, y * k));   ->   store(b, load(a) * k);
//
// That is safe if every operation is elementwise and has no side effect, since each element then
// meets the same operands in either order. Only the IR flags that all fields share are kept. If the
// separate fields have other uses too, the work is done twice.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <map>

namespace heddle::compiler {

class Records {
 public:
  using Vectors = llvm::SmallVector<llvm::Value*, 4>;

  // `packed` must hold the same elements as `fields`, in memory order.
  void noteLoad(const Vectors& fields, const Vectors& packed) { packed_[fields] = packed; }

  // Recomputes `fields` in memory order. Returns nothing if that would take more shuffles than it
  // saves.
  Vectors computePacked(llvm::IRBuilder<>& builder, const Vectors& fields) const;

 private:
  std::map<Vectors, Vectors> packed_;
};

}  // namespace heddle::compiler
