#include "compiler/support/optimizations.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace heddle::compiler {

protocol::OptimizationSet Optimizations::fired() const {
  protocol::OptimizationSet fired = 0;
  for (const auto [index, count] : llvm::enumerate(counts_)) {
    if (count != 0) fired |= protocol::OptimizationSet{1} << index;
  }
  return fired;
}

std::string Optimizations::describe() const {
  std::vector<std::string> entries;
  for (const auto [name, count] : llvm::zip_equal(protocol::kOptimizations, counts_)) {
    if (count != 0) entries.push_back(std::string(name) + " (" + std::to_string(count) + ")");
  }
  return entries.empty() ? "none" : llvm::join(entries, ", ");
}

}  // namespace heddle::compiler
