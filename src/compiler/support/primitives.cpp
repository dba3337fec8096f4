#include "compiler/support/primitives.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

namespace heddle::compiler {

using namespace llvm;

Primitive primitiveOf(const Value& value) {
  const auto* call = dyn_cast<CallInst>(&value);
  const Function* function = call ? call->getCalledFunction() : dyn_cast<Function>(&value);
  if (function == nullptr || function->isIntrinsic()) return Primitive::None;

  // The names of overloaded primitives are mangled.
  StringRef name = function->getName();
  unsigned length = 0;
  if (name.consume_front("_Z") && !name.consumeInteger(10, length)) name = name.take_front(length);
  if (!name.consume_front("__heddle_")) return Primitive::None;

  return StringSwitch<Primitive>(name.split('.').first)
      .Case("dimensions", Primitive::Dimensions)
      .Case("global_id", Primitive::GlobalId)
      .Case("global_size", Primitive::GlobalSize)
      .Case("global_offset", Primitive::GlobalOffset)
      .Case("group_id", Primitive::GroupId)
      .Case("group_count", Primitive::GroupCount)
      .Case("local_id", Primitive::LocalId)
      .Case("local_size", Primitive::LocalSize)
      .Case("enqueued_local_size", Primitive::EnqueuedLocalSize)
      .Case("group_scratch", Primitive::GroupScratch)
      .Case("local_linear_id", Primitive::LocalLinearId)
      .Case("lane_id", Primitive::LaneId)
      .Case("lane_count", Primitive::LaneCount)
      .Case("address_space", Primitive::AddressSpace)
      .Case("host_call", Primitive::HostCall)
      .Case("grid_word", Primitive::GridWord)
      .Case("has_fma", Primitive::HasFma)
      .Case("end_item", Primitive::EndItem)
      .Case("retry", Primitive::Retry)
      .Case("line_up", Primitive::LineUp)
      .Case("barrier", Primitive::Barrier)
      .Case("yield", Primitive::Yield)
      .Case("ballot", Primitive::Ballot)
      .Case("shuffle", Primitive::Shuffle)
      .Case("reduce", Primitive::Reduce)
      .Case("scan", Primitive::Scan)
      .Case("first", Primitive::First)
      .Case("agree", Primitive::Agree)
      .Case("expect", Primitive::Expect)
      .Default(Primitive::None);
}

SmallVector<Instruction*> callsTo(Primitive primitive, Function& function) {
  SmallVector<Instruction*> calls;
  for (Instruction& instruction : instructions(function)) {
    if (primitiveOf(instruction) == primitive) calls.push_back(&instruction);
  }
  return calls;
}

bool isMathPrimitive(const llvm::Function& function) {
  return function.getName().starts_with(kSleefPrefix) ||
         function.getName().starts_with(kRoughRsqrt) || function.getName().starts_with(kDotPrefix);
}

}  // namespace heddle::compiler
