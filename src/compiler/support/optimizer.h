// Runs LLVM's own passes, in the few sequences that the pipeline needs.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

namespace llvm {
class BasicBlock;
class Function;
class Module;
class TargetMachine;
}  // namespace llvm

namespace heddle::compiler {

class Optimizer {
 public:
  // llvm-passes: without `isThorough`, the passes that only move or merge code are left out.
  Optimizer(llvm::TargetMachine& machine, bool isThorough);
  ~Optimizer();

  // Puts variables in registers and folds what inlining made constant.
  void tidy(llvm::Function& function);
  // Canonicalizes loops, so that their trip counts can be computed.
  void prepareLoops(llvm::Function& item);
  // Unrolls the loops whose metadata asks for it.
  void unrollAsRequested(llvm::Function& item);
  void splitVectors(llvm::Function& item);
  // Optimizes the code of one work-item. It keeps indices narrow and control flow as it was
  // written, because the vectorizer depends on both.
  void simplifyItem(llvm::Function& item);
  // Reduces the number of values that are live across the barriers of a packet.
  void prepareForBarriers(llvm::Function& packet);
  // Optimizes the finished function: the loops over packets and the code in them.
  void finish(llvm::Function& function);

  // inner-vectorization: runs LLVM's loop and SLP vectorizers, for code that runs one work-item at
  // a time. Returns whether they made any vector code.
  bool vectorizeWithinItems(llvm::Function& function);
  // inner-unrolling: unrolls loops after vectorizeWithinItems, so that an iteration can take from
  // registers what the previous one stored. Returns whether it unrolled any.
  bool unrollWithinItems(llvm::Function& function);

  // Runs LLVM's whole pipeline, for a target whose hardware runs work-items side by side.
  void optimizeFully(llvm::Module& module);
  void unrollAsAsked(llvm::Function& function);
  // The blocks at whose end the threads of a GPU's warp may part.
  std::vector<llvm::BasicBlock*> divergentForks(llvm::Function& function);

  void dropUnused(llvm::Module& module);
  // Removes dead parameters. A call that is not inlined passes all of a work-item's parameters, and
  // most go unused.
  void dropUnusedParameters(llvm::Module& module);

  // `passes` is spelled as `opt -passes` takes it.
  void run(llvm::Function& function, std::string_view passes);

 private:
  void run(llvm::Module& module, std::string_view passes);
  void runOnLoops(llvm::Function& function, std::string_view passes);

  struct Managers;
  std::unique_ptr<Managers> managers_;
  bool isThorough_;
};

}  // namespace heddle::compiler
