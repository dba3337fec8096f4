#include "compiler/support/stages.h"

#include <llvm/IR/Function.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/CommandLine.h>

#include <stdexcept>

namespace heddle::compiler {
namespace {

using namespace llvm;

cl::list<std::string> wantedStages(
    "print-stage", cl::CommaSeparated,
    cl::desc(
        "Print each kernel at these stages: item, plan, shapes, packet, regions, loops, final"));

}  // namespace

raw_ostream* stageOutput(StringRef stage) {
  return is_contained(wantedStages, stage) ? &outs() : nullptr;
}

void showStage(StringRef stage, const Function& function) {
  if (raw_ostream* output = stageOutput(stage)) {
    *output << function;
    requireValid(function);
  }
}

void requireValid(const Function& function) {
  std::string faults;
  raw_string_ostream stream(faults);
  if (verifyFunction(function, &stream)) {
    throw std::logic_error("invalid IR in " + function.getName().str() + ": " + faults);
  }
}

}  // namespace heddle::compiler
