#include "compiler/lowering/real_calls.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "compiler/support/address_space.h"
#include "compiler/support/budgets.h"
#include "compiler/support/primitives.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

constexpr StringLiteral kOwnAttribute = "heddle-own";

CallThresholds thresholdsFor(const Function& function) {
  // An array whose address is passed can be neither in registers nor interleaved.
  const bool mayTakePrivateArrays = any_of(function.args(), [](const Argument& parameter) {
    const auto* pointer = dyn_cast<PointerType>(parameter.getType());
    return pointer && is_contained({kPrivateSpace, kGenericSpace}, pointer->getAddressSpace());
  });
  if (function.hasFnAttribute(Attribute::NoInline))
    return mayTakePrivateArrays ? kNoInlineCallOverArrays : kNoInlineCall;
  return mayTakePrivateArrays ? kCallOverArrays : kCall;
}

// Calls from different kernels do not add up, since each kernel gets its own copy either way.
std::size_t mostCallsInAKernel(const Function& function) {
  DenseMap<const Function*, std::size_t> byKernel;
  std::size_t mostInAKernel = 0;
  std::size_t inHelpers = 0;
  for (const User* user : function.users()) {
    const auto* call = dyn_cast<CallInst>(user);
    if (call == nullptr) continue;
    if (call->getFunction()->hasFnAttribute(kOwnAttribute)) {
      ++inHelpers;
    } else {
      mostInAKernel = std::max(mostInAKernel, ++byKernel[call->getFunction()]);
    }
  }
  return inHelpers + mostInAKernel;
}

bool namesLocalVariable(const Value* value) {
  if (const auto* variable = dyn_cast<GlobalVariable>(value))
    return variable->getAddressSpace() == kLocalSpace;
  const auto* constant = dyn_cast<Constant>(value);
  return constant && !isa<GlobalValue>(constant) &&
         any_of(constant->operand_values(), namesLocalVariable);
}

bool mustBeSeenByKernel(const Instruction& instruction) {
  using enum Primitive;
  const bool mayPoll = (instruction.isAtomic() || instruction.isVolatile()) &&
                       (!instruction.use_empty() || isa<MemTransferInst>(instruction));
  return mayPoll ||
         is_contained({Barrier, LineUp, Retry, GroupScratch, HostCall, EndItem},
                      primitiveOf(instruction)) ||
         any_of(instruction.operand_values(), namesLocalVariable);
}

void collectCallees(const Function& function, SetVector<Function*, std::vector<Function*>>& found) {
  for (const Instruction& instruction : instructions(function)) {
    Function* callee = realCallee(instruction);
    if (callee == nullptr || found.contains(callee)) continue;
    collectCallees(*callee, found);
    found.insert(callee);
  }
}

}  // namespace

void markOwnFunctions(Module& program) {
  for (Function& function : program) {
    // Clang puts a kernel's body in a function that other kernels can call.
    const bool isKernel = function.getCallingConv() == CallingConv::SPIR_KERNEL ||
                          function.getName().starts_with("__clang_ocl_kern_imp_");
    if (!function.isDeclaration() && !isKernel) function.addFnAttr(kOwnAttribute);
  }
}

bool shouldStayACall(const Function& function, bool isEager) {
  if (!function.hasFnAttribute(kOwnAttribute) || function.isVarArg()) return false;

  const std::size_t size = function.getInstructionCount();
  const std::size_t calls = mostCallsInAKernel(function);
  const CallThresholds least = thresholdsFor(function);
  const bool pays = size >= least.size && size * calls >= least.saving + size;
  return (pays || isEager) && none_of(instructions(function), mustBeSeenByKernel);
}

Function* realCallee(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  Function* callee = call ? call->getCalledFunction() : nullptr;
  return callee && !callee->isDeclaration() ? callee : nullptr;
}

std::vector<Function*> realCallees(const Function& function) {
  SetVector<Function*, std::vector<Function*>> found;
  collectCallees(function, found);
  return found.takeVector();
}

}  // namespace heddle::compiler
