#pragma once

namespace llvm {
class Value;
}  // namespace llvm

namespace heddle::compiler {

class ShapeAnalysis;

// Whether `condition` depends only on ids and on uniform values, as `x < width` does. All lanes
// agree on such a test, except near a boundary of the data.
bool isBoundaryTest(const llvm::Value* condition, const ShapeAnalysis& shapes, unsigned depth = 0);

}  // namespace heddle::compiler
