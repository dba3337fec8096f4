// Guesses why the lanes of an access have unrelated addresses, so that --explain can give advice
// that fits.
#pragma once

#include <optional>

#include "compiler/cpu/analysis/shape_analysis.h"
#include "compiler/support/remarks.h"

namespace heddle::compiler {

// Returns nothing unless the index comes from memory, or is in order but for a border.
std::optional<Finding> whyScattered(const llvm::Value& address, const ShapeAnalysis& shapes);

}  // namespace heddle::compiler
