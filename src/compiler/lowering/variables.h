// A program-scope variable has one address for as long as its program lives, though each variant
// is a shared object of its own. So the first executable exports the variables that must be
// shared, and a variant gets their addresses as numbers.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <span>

#include "protocol/messages_generated.h"

namespace llvm {
class Function;
class GlobalVariable;
class Module;
}  // namespace llvm

namespace heddle::compiler {

// Marks a constant whose address only printf receives, so that any copy of it will do.
inline constexpr const char* kOnlyPrintedAttribute = "heddle-only-printed";

// The name by which the application reaches a variable, and "r", "w", both or neither. Stored
// binaries hold these attributes.
inline constexpr const char* kHostNameAttribute = "heddle-host-name";
inline constexpr const char* kHostAccessAttribute = "heddle-host-access";

class Variables {
 public:
  // Internalizes every symbol but the variables that kernels can write, and lists those in
  // `executable`. In a variant, it replaces each variable that the first executable listed by its
  // address.
  Variables(llvm::Module& program, const protocol::VariantT* variant,
            protocol::ExecutableT& executable);

  // In the first executable, also exports each constant whose address a kernel could keep or
  // inspect. A variant has its own copies of the others, so it can fold their values. `kernels`
  // must have been through inlineCalls.
  void shareObservedConstants(std::span<llvm::Function* const> kernels);

 private:
  protocol::ExecutableT& executable_;
  // Each constant is paired with the symbol that it gets if it is exported.
  std::vector<std::pair<llvm::GlobalVariable*, std::string>> constants_;
};

// In the module's order, with every constant expression over them turned into instructions.
llvm::SmallVector<llvm::GlobalVariable*> localVariablesOf(llvm::Function& kernel);

// SPIR-V can give a local variable an initializer. The group's first work-item stores it, and the
// others wait. `kernel` must have been through inlineCalls.
void initializeLocalVariables(llvm::Function& kernel);

// Throws BuildError if the program still uses a variable that it only declares.
void requireVariables(const llvm::Module& program);

// Throws if the program's variables in constant memory take more than `limit` bytes.
void checkConstantsFit(const llvm::Module& program, std::uint64_t limit);

}  // namespace heddle::compiler
