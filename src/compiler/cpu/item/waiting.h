// Guarantees forward progress for loops in which a work-item waits for another, as on a spin lock
// or a flag. One thread runs a whole work-group, so such a loop must let the rest of the group run
// now and then.
//
//   while (!*flag) {}   ->   do { if (++n % 64 == 0) yield(); } while (!*flag);
//
// A yield is like a barrier that no other work-item has to reach. polls.h says which loops may
// wait.
#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler {

class Optimizer;

// Whether a work-item may loop until another one acts. Such code cannot run in lockstep: a lane
// would wait for another lane, which is masked off until the loop ends.
bool waitsForOthers(llvm::Function& function);

// Adds a yield to each loop that may wait. `kernel` must have been through inlineCalls. Returns
// whether it may also wait for another group, another kernel or the host.
bool addYields(llvm::Function& kernel, Optimizer& optimizer);

}  // namespace heddle::compiler
