// Leads all barriers of a work-item through a single one, in a new outermost loop.
//
//   a(); barrier(); b();   ->   for (point = 0;; barrier()) switch (point) {
//                                 case 0: a(); point = 1; break;
//                                 case 1: b(); return; }
//
// The lanes of a vector then meet at each barrier, whichever way they took to it. It is slow, since
// the compiler can no longer tell that `point` is uniform.
//
// The way back to a barrier in a loop leads through that loop's header. A jump into its middle
// would make the flow irreducible, and the repair of that lets lanes run different iterations
// together.
#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler {

void funnelBarriers(llvm::Function& item);

}  // namespace heddle::compiler
