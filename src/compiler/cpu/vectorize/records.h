// packed-records: a load of records, such as float4, is taken apart into a vector for each field,
// and a store puts them together again. If all fields are treated alike in between, neither is
// needed: the same operations can run on the records as they lie in memory.
//
// That is safe if each operation works element by element and has no effect, since each element
// then meets the same operands in either order. Only the flags that all fields share are kept.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <map>

namespace heddle::compiler {

class Records {
 public:
  using Vectors = llvm::SmallVector<llvm::Value*, 4>;

  // `packed` holds the same elements as `fields`, record after record.
  void noteLoad(const Vectors& fields, const Vectors& packed) { packed_[fields] = packed; }

  // Computes `fields` again in their packed order. Empty if that would need more shuffles than it
  // saves.
  Vectors computePacked(llvm::IRBuilder<>& builder, const Vectors& fields) const;

 private:
  std::map<Vectors, Vectors> packed_;
};

}  // namespace heddle::compiler
