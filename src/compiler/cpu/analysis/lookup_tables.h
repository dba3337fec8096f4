// table-permutes: replaces a gather from a table of a few hundred bytes with loads of the whole
// table and register permutes.
//
//   gather(table, index)   ->   permute(load(table[0..16]), load(table[16..32]), index)
//
// The whole table must be readable. That holds for a constant array, a local array or a by-value
// struct of known size. It also holds if the index's known bits bound the table and a run-time test
// finds it within one page, since some active lane reads that page anyway. No element may straddle
// two 32-bit words. Elements that no lane asks for are never used, so concurrent writes to them do
// no harm.
//
// The number of permutes grows with the table, so a large one keeps its gather.
#pragma once

#include <llvm/IR/Instructions.h>

#include <optional>

#include "compiler/cpu/analysis/linear_address.h"
#include "compiler/cpu/analysis/shape_analysis.h"
#include "compiler/cpu/target/target.h"

namespace heddle::compiler {

struct Table {
  LinearAddress address;
  // The table starts this many bytes past `address.root`.
  std::int64_t first = 0;
  std::uint64_t bytes = 0;
  // Whether the size comes only from the index's range, so that the buffer may end sooner.
  bool mayBeShorter = false;
};

// Returns the table that `load` reads, or nothing if permuting is impossible or would not pay. A
// hot kernel may have larger tables.
std::optional<Table> findTable(llvm::LoadInst& load, const ShapeAnalysis& shapes, bool isHot,
                               const Target& target);

}  // namespace heddle::compiler
