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

// Makes the warps' accesses to local memory volatile, since programs rely on their order without
// saying so. It must follow the search for polls, which would take them for some.
void orderLocalAccesses(llvm::Function& kernel);

}  // namespace heddle::compiler
