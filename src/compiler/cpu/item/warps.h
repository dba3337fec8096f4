// For a device that stands in for a GPU, where code may count on the work-items of a warp running
// in lockstep.
#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler {

// Makes the kernel run as sub-groups if it could tell: if it uses local memory, `volatile` or
// fences. But work-items that wait for each other keep their independence, as on recent GPUs.
void formWarps(llvm::Function& kernel);

// Programs rely on the order of a warp's accesses to local memory without saying so. This makes its
// stores volatile, and the loads that can follow one before a barrier. It must come after the
// search for polls, which would take them for some.
void orderLocalAccesses(llvm::Function& kernel);

}  // namespace heddle::compiler
