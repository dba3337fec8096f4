#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler {

class Optimizer;
class ShapeAnalysis;

// Unrolls whole loops of a known length where that turns an array into registers, or in a hot
// kernel, indices and strides into constants. There it also unrolls searches of a few steps.
void unrollShortLoops(llvm::Function& item, bool isHot, Optimizer& optimizer);

// Where each lane walks along a row of its own, takes several steps at once, so that the loads
// become an AccessGroup. Returns whether there was such a loop.
bool unrollRowWalks(llvm::Function& item, const ShapeAnalysis& shapes, Optimizer& optimizer);

}  // namespace heddle::compiler
