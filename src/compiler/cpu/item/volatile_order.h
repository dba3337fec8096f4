// Kernels from GPUs pass data between groups behind a `volatile` flag, often with no fence. That
// works where a processor keeps accesses in order, so elsewhere it gets fences.
//
//   *flag = 1;      ->   fence(release); *flag = 1;
//   seen = *flag;   ->   seen = *flag; fence(acquire);
#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler {

// `kernel` must have been through inlineCalls.
void fenceVolatileAccesses(llvm::Function& kernel);

}  // namespace heddle::compiler
