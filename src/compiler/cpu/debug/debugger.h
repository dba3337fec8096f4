// Code for a debugger, which -g asks for: nothing is optimized, and each variable stays in memory.
//
// The stages up to the group loops move code from function to function. None of those functions has
// a DISubprogram, so each instruction keeps its own location. The function with the group loops
// gets the DISubprogram in the end.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include "protocol/executable_generated.h"

namespace llvm {
class AllocaInst;
class DIExpression;
class DILocalVariable;
class DILocation;
class DISubprogram;
class Function;
class Module;
}  // namespace llvm

namespace heddle::compiler {

struct PacketFunctions;

// Wraps each kernel in a function that stands for its group loops, so that a debugger shows the
// kernel as called once for each work-item. Source that came as a string gets a file name in
// `directory`.
void prepareForDebugger(llvm::Module& program, const std::string& directory,
                        protocol::ExecutableT& executable);

// Keeps a work-item's variables and ids in one block at the start of its packet's memory. A stack
// slot points to the block of the running work-item, and the debugger finds them through it.
class DebugFrame {
 public:
  // `kernel` must have all calls inlined.
  explicit DebugFrame(llvm::Function& kernel);

  // Makes the block the first private variable. Call this before placePrivateVariables.
  void placeFirst();
  // Makes each packet function record the address of its block on entry. Call this before they are
  // inlined into the group loops.
  static void announce(const PacketFunctions& packets);
  void describe(llvm::Function& loops);

 private:
  struct Variable {
    llvm::DILocalVariable* description;
    llvm::DIExpression* path;
    const llvm::DILocation* location;
    llvm::AllocaInst* storage;
    std::uint64_t offset;
  };

  void collectVariables(llvm::Function& kernel);
  void addIdsAndLocalMemory(llvm::Function& kernel);
  void mergeStorage(llvm::Function& kernel);

  llvm::DISubprogram* subprogram_;
  llvm::SmallVector<Variable> variables_;
  llvm::AllocaInst* block_ = nullptr;
};

}  // namespace heddle::compiler
