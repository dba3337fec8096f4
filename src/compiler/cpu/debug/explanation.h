// Implements --explain. It reports for each source line how it was vectorized and what costs speed,
// from the remarks that the stages emit.
#pragma once

#include <memory>
#include <string>

namespace llvm {

class Function;

class LLVMContext;
}  // namespace llvm

namespace heddle::compiler {

class Optimizations;
struct Plan;
struct Tuning;
struct WorkItem;

// Collects remarks while one kernel is compiled.
class Explanation {
 public:
  explicit Explanation(llvm::Function& kernel);
  ~Explanation();

  void notePlan(const WorkItem& item, const Plan& plan, const Tuning& tuning);
  std::string text(const Optimizations& optimizations) const;

 private:
  class Listener;

  llvm::LLVMContext& context_;
  Listener* listener_;
  std::string heading_;
};

}  // namespace heddle::compiler
