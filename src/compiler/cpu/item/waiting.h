// Loops in which a work-item waits for another, as on a spin lock or a flag.
#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler {

class Optimizer;

// Whether a work-item may loop until another one does something. In lockstep it would wait for a
// lane that is itself waiting for the loop to end.
bool waitsForOthers(llvm::Function& function);

// One thread runs a whole group, so a loop that may wait must let the rest of the group run now and
// then. `kernel` has all calls inlined. Returns whether it may also wait for another group, another
// kernel or the host.
bool addYields(llvm::Function& kernel, Optimizer& optimizer);

}  // namespace heddle::compiler
