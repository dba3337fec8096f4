#include "compiler/frontend/mixed_pointers.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "compiler/support/address_space.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

// Changes the type of `pointer`, and of all that has taken its type from it.
void retype(Value& pointer, Type* generic) {
  if (pointer.getType() == generic) return;
  pointer.mutateType(generic);

  for (User* user : SmallVector<User*>(pointer.users())) {
    if (isa<SelectInst>(user)) {
      IRBuilder<> builder(cast<Instruction>(user));
      for (Use& operand : user->operands()) {
        if (operand->getType()->isPointerTy())
          operand = builder.CreateAddrSpaceCast(operand, generic);
      }
    }
    if (isa<GetElementPtrInst, PHINode, SelectInst>(user)) {
      retype(*cast<Instruction>(user), generic);
    } else if (auto* copy = dyn_cast<MemTransferInst>(user)) {
      copy->setCalledFunction(Intrinsic::getOrInsertDeclaration(
          copy->getModule(), copy->getIntrinsicID(),
          {copy->getRawDest()->getType(), copy->getRawSource()->getType(),
           copy->getLength()->getType()}));
    } else if (auto* fill = dyn_cast<MemSetInst>(user)) {
      fill->setCalledFunction(Intrinsic::getOrInsertDeclaration(
          fill->getModule(), fill->getIntrinsicID(), {generic, fill->getLength()->getType()}));
    } else if (isa<AddrSpaceCastInst>(user) && user->getType() == generic) {
      user->replaceAllUsesWith(&pointer);
      cast<Instruction>(user)->eraseFromParent();
    }
  }
}

bool isMixed(const PHINode& phi) {
  return any_of(phi.incoming_values(),
                [&](const Value* input) { return input->getType() != phi.getType(); });
}

void castOperands(Instruction& instruction, Type* generic) {
  IRBuilder<> builder(&instruction);
  if (isa<ICmpInst>(instruction) &&
      instruction.getOperand(0)->getType() != instruction.getOperand(1)->getType()) {
    for (Use& operand : instruction.operands()) {
      if (operand->getType()->isPointerTy())
        operand = builder.CreateAddrSpaceCast(operand, generic);
    }
  }

  // A variable that Clang takes for a private pointer may get any.
  auto* store = dyn_cast<StoreInst>(&instruction);
  const auto* variable = store ? dyn_cast<AllocaInst>(store->getPointerOperand()) : nullptr;
  if (variable != nullptr && variable->getAllocatedType()->isPointerTy() &&
      store->getValueOperand()->getType()->isPointerTy())
    store->setOperand(
        0, builder.CreateAddrSpaceCast(store->getValueOperand(), variable->getAllocatedType()));
}

bool returnsIntoSharedMemory(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call != nullptr && call->arg_size() != 0 && call->paramHasAttr(0, Attribute::StructRet) &&
         isa<AddrSpaceCastOperator>(call->getArgOperand(0));
}

void makeFirstParameterGeneric(Function& old, Type* generic) {
  SmallVector<Type*> types(old.getFunctionType()->params());
  types.front() = generic;
  Function* function =
      Function::Create(FunctionType::get(old.getReturnType(), types, old.isVarArg()),
                       old.getLinkage(), "", old.getParent());
  function->copyAttributesFrom(&old);
  function->copyMetadata(&old, 0);
  function->takeName(&old);
  function->splice(function->end(), &old);
  retype(*old.getArg(0), generic);
  for (auto [from, to] : zip_equal(old.args(), function->args())) {
    from.replaceAllUsesWith(&to);
  }

  for (User* user : old.users()) {
    if (auto* call = dyn_cast<CallInst>(user); call && call->getCalledFunction() == &old)
      call->mutateFunctionType(function->getFunctionType());
  }
  old.replaceAllUsesWith(function);
  old.eraseFromParent();
}

void castArguments(CallInst& call) {
  for (auto [argument, type] : zip(call.args(), call.getFunctionType()->params())) {
    if (argument->getType() == type) continue;
    auto* cast = dyn_cast<AddrSpaceCastOperator>(argument);
    argument = IRBuilder<>(&call).CreateAddrSpaceCast(
        cast ? cast->getPointerOperand() : argument.get(), type);
  }
}

// After `retype`, casts what meets the new type.
void repairUsers(Module& program) {
  for (Function& function : program) {
    for (Instruction& instruction : instructions(function)) {
      if (auto* call = dyn_cast<CallInst>(&instruction)) castArguments(*call);
    }
  }
  repairMixedPointers(program);
}

bool isFalseCastToPrivate(const Instruction& cast) {
  return isa<AddrSpaceCastInst>(cast) &&
         cast.getType()->getPointerAddressSpace() == kPrivateSpace &&
         is_contained<unsigned>({kGlobalSpace, kLocalSpace},
                                getUnderlyingObject(&cast, 0)->getType()->getPointerAddressSpace());
}

}  // namespace

void undoFalseCastsToPrivate(Module& program) {
  SmallVector<Instruction*> casts;
  for (Function& function : program) {
    append_range(
        casts, make_pointer_range(make_filter_range(instructions(function), isFalseCastToPrivate)));
  }
  if (casts.empty()) return;

  Type* generic = PointerType::get(program.getContext(), kGenericSpace);
  for (Instruction* cast : casts) {
    Value* source = IRBuilder<>(cast).CreateAddrSpaceCast(cast->getOperand(0), generic);
    retype(*cast, generic);
    cast->replaceAllUsesWith(source);
    cast->eraseFromParent();
  }
  repairUsers(program);
}

void makeResultsGeneric(Module& program) {
  if (none_of(program, [](Function& function) {
        return any_of(instructions(function), returnsIntoSharedMemory);
      }))
    return;

  for (Function* function : to_vector(make_pointer_range(program))) {
    if (!function->isDeclaration() && function->hasParamAttribute(0, Attribute::StructRet))
      makeFirstParameterGeneric(*function, PointerType::get(program.getContext(), kGenericSpace));
  }
  repairUsers(program);
}

void repairMixedPointers(Module& module) {
  Type* generic = PointerType::get(module.getContext(), kGenericSpace);
  SmallVector<PHINode*> phis;
  for (Function& function : module) {
    for (Instruction& instruction : instructions(function)) {
      if (isa<PHINode>(instruction) && instruction.getType()->isPointerTy())
        phis.push_back(cast<PHINode>(&instruction));
    }
  }

  for (PHINode* phi : phis) {
    if (isMixed(*phi)) retype(*phi, generic);
  }
  for (PHINode* phi : phis) {
    for (Use& input : phi->incoming_values()) {
      IRBuilder<> builder(phi->getIncomingBlock(input)->getTerminator());
      input = builder.CreateAddrSpaceCast(input, phi->getType());
    }
  }
  for (Function& function : module) {
    for (Instruction& instruction : instructions(function)) {
      if (isa<ICmpInst, StoreInst>(instruction)) castOperands(instruction, generic);
    }
  }
}

}  // namespace heddle::compiler
