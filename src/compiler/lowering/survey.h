// What a kernel does, as far as it decides how the kernel can be run.
#pragma once

#include "protocol/executable_generated.h"

namespace llvm {
class Argument;
class Function;
class Instruction;
}  // namespace llvm

namespace heddle::compiler {

struct Traits {
  // Or a yield.
  bool hasBarrier = false;
  // It can tell how work-items are grouped.
  bool usesGroups = false;
  bool usesSubGroups = false;
  bool callsHost = false;
  // It orders its accesses for other work-items by fences, atomics or `volatile`.
  bool ordersMemory = false;
};

bool ordersMemory(const llvm::Instruction& instruction);

// `kernel` has been through inlineCalls.
Traits survey(const llvm::Function& kernel);

// Whether it reaches memory through a pointer that it has loaded or made of an integer. That may be
// any of the host's memory: of any size, within a buffer, or changing while the kernel runs.
bool followsPointers(const llvm::Function& kernel, const protocol::KernelT& description);

// Whether an integer argument steers addresses, branches or divisions.
bool isWorthFixing(const llvm::Argument& argument, protocol::ArgumentKind kind);

}  // namespace heddle::compiler
