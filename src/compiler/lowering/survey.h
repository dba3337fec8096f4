// Finds the properties of a kernel that decide how it can be run.
#pragma once

#include "protocol/executable_generated.h"

namespace llvm {
class Function;
class Instruction;
class Value;
}  // namespace llvm

namespace heddle::compiler {

// Marks a kernel that runs as sub-groups, though it calls none of their functions.
inline constexpr const char* kWarpsAttribute = "heddle-warps";

struct Traits {
  // A yield counts as a barrier.
  bool hasBarrier = false;
  // The kernel can observe how work-items are divided into groups.
  bool usesGroups = false;
  bool usesLocalMemory = false;
  bool usesSubGroups = false;
  bool readsSubGroupWidth = false;
  bool callsHost = false;
  // The kernel orders its accesses for other work-items by fences, atomics or `volatile`.
  bool ordersMemory = false;
  // A work-item may get a pointer from another, as the result of an atomic update.
  bool exchangesPointers = false;
};

bool ordersMemory(const llvm::Instruction& instruction);

// `kernel` must have been through inlineCalls.
Traits survey(const llvm::Function& kernel);

// Whether the kernel accesses memory through a pointer that it has loaded or cast from an integer.
// Such a pointer may lead to any of the host's memory, which may have any size, overlap a buffer,
// or change while the kernel runs.
bool followsPointers(const llvm::Function& kernel, const protocol::KernelT& description);

// Sets Argument.is_only_read.
void describeReads(const llvm::Function& kernel, protocol::KernelT& description);

// Whether a loop stores to one element of a buffer in each iteration, and loads from another
// buffer. The element can stay in a register only if the two do not overlap.
bool accumulatesInBuffer(llvm::Function& kernel, const protocol::KernelT& description);

// Whether this is an integer that feeds an address, a branch or a divisor, so that a variant would
// gain from a constant in its place.
bool isWorthSpecializing(const llvm::Value& value);

}  // namespace heddle::compiler
