// Code for a debugger, which -g asks for: nothing is optimized, and each variable stays in memory.
//
// The stages between here and the group loops move code from function to function. None of those
// owns the debug information, so each instruction keeps its line. The loops get it in the end.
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

// Puts each kernel into a function that stands for its loops, so that a debugger shows it as
// called once for each work-item. Names a file in `directory` for source that came as a string.
void prepareForDebugger(llvm::Module& program, const std::string& directory,
                        protocol::ExecutableT& executable);

// A work-item's variables and ids, in one block at the start of its pass's memory. A stack slot
// points to the block of the work-item that is running, and the debugger finds them from there.
class DebugFrame {
 public:
  // `kernel` has all calls inlined.
  explicit DebugFrame(llvm::Function& kernel);

  // Before the item's variables are placed.
  void placeFirst();
  // Before the passes are inlined.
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
