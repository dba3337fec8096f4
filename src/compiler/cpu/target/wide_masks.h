#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler {

// wide-masks: keeps masks as wide as the data, with the truth value in the sign bit. Without mask
// registers, LLVM packs a vector of i1 into 128 bits whenever it leaves a block, and unpacks it at
// each use.
//
//   m = phi <8 x i1>; select(m, a, b)   ->   w = phi <8 x i32>; select(w < 0, a, b)
//
// A select between masks becomes `and` and `or`, through which an optimizer would propagate poison.
// So undefined constants become false, and no optimizer may run afterwards.
unsigned widenMasks(llvm::Function& function, unsigned registerBytes);

}  // namespace heddle::compiler
