// LLVM's own passes, in the few sequences that the pipeline needs.
#pragma once

#include <memory>
#include <string_view>

namespace llvm {
class Function;
class Module;
class TargetMachine;
}  // namespace llvm

namespace heddle::compiler {

class Optimizer {
 public:
  // llvm-passes: without `isThorough`, those that only move or merge code are left out.
  Optimizer(llvm::TargetMachine& machine, bool isThorough);
  ~Optimizer();

  // Puts variables in registers and folds what inlining made constant.
  void tidy(llvm::Function& function);
  // Brings loops into the form in which their lengths can be found.
  void prepareLoops(llvm::Function& item);
  // Unrolls the loops whose metadata asks for it.
  void unrollAsRequested(llvm::Function& item);
  void splitVectors(llvm::Function& item);
  // Optimizes the code of one work-item. Keeps indices narrow and control flow as it was written,
  // which the vectorizer depends on.
  void simplifyItem(llvm::Function& item);
  // Leaves few values alive across the barriers of a pass.
  void prepareForBarriers(llvm::Function& packet);
  // Optimizes the loops around the passes and what is in them.
  void finish(llvm::Function& function);

  // inner-vectorization: where work-items run one at a time, looks for vectors in their own loops
  // and statements. Returns whether it found any.
  bool vectorizeWithinItems(llvm::Function& function);
  // inner-unrolling: after that, lets each step of a loop take from registers what the one before
  // has stored. Returns whether it unrolled any.
  bool unrollWithinItems(llvm::Function& function);

  void dropUnused(llvm::Module& module);
  // A real call passes all of a work-item's parameters, and most go unused.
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
