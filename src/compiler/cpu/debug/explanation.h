// Says by source line how a kernel was vectorized and what costs speed. The stages that decide
// send remarks through the LLVMContext, where nobody listens in an ordinary build.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

namespace llvm {
class DebugLoc;
class Function;
class Instruction;
class LLVMContext;
}  // namespace llvm

namespace heddle::compiler {

class Optimizations;
struct Plan;
struct WorkItem;

enum class Finding : std::uint8_t {
  Contiguous,
  Shuffled,
  Tested,
  Gather,
  Scatter,
  PerLane,
  DivergentLoop,
  KeptAcrossBarrier,
};

void remark(llvm::LLVMContext& context, const llvm::DebugLoc& location, Finding finding);

// For a value that crosses a barrier in memory.
void remarkKept(const llvm::Instruction& value);

// Listens while one kernel is compiled, and sends its text as a note, which ends up in the log.
class Explanation {
 public:
  explicit Explanation(llvm::Function& kernel);
  ~Explanation();

  void notePlan(const WorkItem& item, const Plan& plan);
  void send(const Optimizations& optimizations);

 private:
  class Listener;

  llvm::LLVMContext& context_;
  Listener* listener_;
  std::string heading_;
};

}  // namespace heddle::compiler
