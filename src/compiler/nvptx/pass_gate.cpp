#include "compiler/nvptx/pass_gate.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace heddle::compiler {
namespace {

using namespace llvm;

// All three passes reckon in the type from which an index was extended, and forget that it wraps
// there.
bool hasIndexThatMayWrap(const Function& function) {
  SetVector<const Value*> terms;
  for (const Instruction& instruction : instructions(function)) {
    if (isa<GetElementPtrInst>(instruction))
      terms.insert_range(drop_begin(instruction.operand_values()));
  }

  for (std::size_t next = 0; next < terms.size(); ++next) {
    if (!isa<CastInst, BinaryOperator>(terms[next])) continue;
    const auto& term = cast<Instruction>(*terms[next]);
    if (isa<SExtInst>(term) ||
        (isa<ZExtInst>(term) && isa<CastInst, BinaryOperator>(term.getOperand(0))))
      return true;
    terms.insert_range(term.operand_values());
  }
  return false;
}

// The vectorizer takes `((char4*)p)[i]` and `p[i]` for one address, since it
// compares two indices without the types that they count.
bool indexesOneBaseInTwoWays(const Function& function) {
  DenseMap<std::pair<const Value*, unsigned>, const Type*> types;
  return any_of(instructions(function), [&](const Instruction& instruction) {
    const auto* address = dyn_cast<GetElementPtrInst>(&instruction);
    if (address == nullptr ||
        !isa<ZExtInst, SExtInst>(address->getOperand(address->getNumIndices())))
      return false;
    const Type* type = address->getSourceElementType();
    return types.try_emplace({address->getPointerOperand(), address->getNumIndices()}, type)
               .first->second != type;
  });
}

}  // namespace

PassGate::PassGate(const Module& program)
    : program_(program), previous_(program.getContext().getOptPassGate()) {
  program.getContext().setOptPassGate(*this);
}

PassGate::~PassGate() {
  program_.getContext().setOptPassGate(previous_);
}

bool PassGate::shouldRunPass(StringRef pass, StringRef unit) const {
  const bool vectorizes = pass == "load-store-vectorizer";
  const bool reducesStrength = pass == "slsr";
  if (!vectorizes && !reducesStrength && pass != "separate-const-offset-from-gep") return true;

  // The unit is "function (name)".
  const Function& function = *program_.getFunction(unit.split('(').second.drop_back());
  // Strength reduction takes cubic time in a long chain of sums.
  constexpr unsigned kLargest = 1500;
  if (reducesStrength && function.getInstructionCount() > kLargest) return false;
  return !hasIndexThatMayWrap(function) && !(vectorizes && indexesOneBaseInTwoWays(function));
}

}  // namespace heddle::compiler
