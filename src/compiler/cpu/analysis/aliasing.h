// Alias analysis: whether two pointers of one work-group may reach the same memory.
//
// It asks only which object a pointer derives from, so its answers hold for all lanes, iterations
// and packets at once. Callers that know the distance between two addresses in one object use that
// as well. LLVM's own analysis will not do, since it speaks of a single thread, and since a kernel
// that orders memory does not tell LLVM which parameters are alone.
#pragma once

#include "compiler/support/address_space.h"

namespace llvm {
class Value;
}

namespace heddle::compiler {

// The default value stands for any memory at all.
struct MemoryObject {
  // `pointer` may also be a vector of pointers.
  static MemoryObject of(const llvm::Value* pointer);

  // Whether it is the buffer behind one of the kernel's arguments.
  bool isBuffer() const;

  bool operator==(const MemoryObject&) const = default;

  unsigned space = kGenericSpace;
  // A parameter or a variable, or null if the pointer may derive from several or came from memory.
  const llvm::Value* base = nullptr;
};

bool mayAlias(const MemoryObject& first, const MemoryObject& second);

inline bool mayAlias(const llvm::Value* first, const llvm::Value* second) {
  return mayAlias(MemoryObject::of(first), MemoryObject::of(second));
}

// Whether it is an argument of which LLVM has been promised nothing.
bool mayAliasAnyBuffer(const llvm::Value* object);

}  // namespace heddle::compiler
