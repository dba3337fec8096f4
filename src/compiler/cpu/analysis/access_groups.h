// access-grouping: finds the loads, and the stores, of one block that reach neighbouring elements,
// such as the components of a float4, the fields of a struct or an unrolled loop along a row.
// Together they cost far less than a gather each.
//
// A group's loads all happen at the first, and its stores at the last. That is safe since the same
// lanes run all of a block, and no member moves past an access of its own work-item that may
// overlap it, or past a call, a fence, a volatile or atomic access, or a test of boundary
// versioning. Without one of those between them, accesses of different work-items have no order to
// keep.
#pragma once

#include <deque>

#include "compiler/cpu/analysis/shape_analysis.h"
#include "compiler/cpu/item/work_item.h"

namespace heddle::compiler {

struct AccessGroup {
  struct Member {
    llvm::Instruction* access;
    std::int64_t offset;  // In bytes from `pointer`.
  };

  llvm::Value* pointer = nullptr;
  unsigned elementSize = 0;
  llvm::SmallVector<Member, 1> members;
  // Where all of them happen: at the first load, or the last store.
  llvm::Instruction* place = nullptr;

  std::int64_t lowestOffset() const;
  // The distinct elements, counted from the lowest.
  std::vector<unsigned> fields() const;
};

// Every store and every load that is not flat is in a group, if a vector can hold its type and it
// is not atomic.
class AccessGroups {
 public:
  AccessGroups(llvm::Function& item, const ShapeAnalysis& shapes, const WorkItem& facts);

  const AccessGroup* of(const llvm::Instruction& access) const { return groupOf_.lookup(&access); }

 private:
  std::deque<AccessGroup> groups_;
  llvm::DenseMap<const llvm::Instruction*, const AccessGroup*> groupOf_;
};

}  // namespace heddle::compiler
