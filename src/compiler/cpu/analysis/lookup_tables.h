// table-permutes: where the lanes of a lookup all lie within a few hundred bytes, those are loaded
// whole and permuted, which is faster than a gather.
//
// The table must be readable. Either it is a whole constant, local array or by-value struct, or the
// index's known bits bound it and a test at run time finds it within one page, which some active
// lane reads anyway. No element may straddle two words. Elements that no lane wants are never used,
// so it does not matter who else writes them.
#pragma once

#include <llvm/IR/Instructions.h>

#include <optional>

#include "compiler/cpu/analysis/linear_address.h"
#include "compiler/cpu/analysis/shape_analysis.h"
#include "compiler/cpu/target/target.h"

namespace heddle::compiler {

struct Table {
  LinearAddress address;
  // From the address's root.
  std::int64_t first = 0;
  std::uint64_t bytes = 0;
  // Only the index's range gives its size, and the memory may end sooner.
  bool mayBeShorter = false;
};

// Nothing unless permuting pays. A hot kernel's tables may be larger.
std::optional<Table> findTable(llvm::LoadInst& load, const ShapeAnalysis& shapes, bool isHot,
                               const Target& target);

}  // namespace heddle::compiler
