#include "compiler/frontend/empty_assembly.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <variant>

#include "compiler/support/build_error.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

Value* converted(IRBuilder<>& builder, Value* value, Type* type) {
  if (value->getType()->isPointerTy() && type->isPointerTy())
    return builder.CreateAddrSpaceCast(value, type);
  const DataLayout& layout = builder.GetInsertBlock()->getDataLayout();
  const auto bitsOf = [&](Type* any) { return builder.getIntNTy(layout.getTypeSizeInBits(any)); };
  if (value->getType() == type) return value;
  if (value->getType()->isAggregateType() || type->isAggregateType())
    throw BuildError("an output of asm is tied to an input of another type");
  Value* bits = builder.CreateBitOrPointerCast(value, bitsOf(value->getType()));
  return builder.CreateBitOrPointerCast(builder.CreateZExtOrTrunc(bits, bitsOf(type)), type);
}

// Several outputs are returned as a struct.
Value* withOutput(IRBuilder<>& builder, Value* result, unsigned index, Value* output) {
  auto* outputs = dyn_cast<StructType>(result->getType());
  Type* type = outputs ? outputs->getElementType(index) : result->getType();
  output = converted(builder, output, type);
  return outputs ? builder.CreateInsertValue(result, output, index) : output;
}

void replace(CallInst& call, const InlineAsm& assembly) {
  IRBuilder<> builder(&call);
  Value* result = call.getType()->isVoidTy() ? nullptr : Constant::getNullValue(call.getType());

  // Maps the constraint index of a tied input to its output, which is either an index into the
  // result or an address.
  DenseMap<int, std::variant<unsigned, Value*>> tiedOutputs;
  unsigned outputs = 0;
  unsigned arguments = 0;
  for (auto [index, constraint] : enumerate(assembly.ParseConstraints())) {
    constraint.selectAlternative(0);
    if (constraint.Type == InlineAsm::isClobber) {
      if (is_contained(constraint.Codes, "{memory}")) {
        builder.CreateFence(AtomicOrdering::AcquireRelease, SyncScope::SingleThread);
      }
    } else if (!constraint.hasArg()) {
      tiedOutputs[constraint.MatchingInput] = outputs++;
    } else if (Value* argument = call.getArgOperand(arguments++);
               constraint.Type == InlineAsm::isOutput) {
      tiedOutputs[constraint.MatchingInput] = argument;
    } else if (const auto tied = tiedOutputs.find(static_cast<int>(index));
               tied != tiedOutputs.end() && !constraint.isIndirect) {
      if (Value** address = std::get_if<Value*>(&tied->second)) {
        builder.CreateAlignedStore(argument, *address, Align());
      } else {
        result = withOutput(builder, result, std::get<unsigned>(tied->second), argument);
      }
    }
  }

  if (result != nullptr) call.replaceAllUsesWith(result);
  call.eraseFromParent();
}

}  // namespace

void replaceEmptyAssembly(Module& module) {
  for (Function& function : module) {
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      auto* call = dyn_cast<CallInst>(&instruction);
      const auto* assembly = call ? dyn_cast<InlineAsm>(call->getCalledOperand()) : nullptr;
      if (assembly && assembly->getAsmString().trim().empty()) replace(*call, *assembly);
    }
  }
}

}  // namespace heddle::compiler
