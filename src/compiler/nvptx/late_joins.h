// NVIDIA's assembler (seen in release 13.0) miscompiles a loop in which the sides of a divergent
// branch meet only in a later iteration. It keeps `found` once for the whole warp here:
//
//   for (;; ++i) { if (skips(i)) continue; if (++found == n) break; }
//
// With one more exit, which is never taken, the sides no longer must meet within the loop.
#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace heddle::compiler {

class Optimizer;

void avoidLateJoins(llvm::Function& entry, Optimizer& optimizer);

}  // namespace heddle::compiler
