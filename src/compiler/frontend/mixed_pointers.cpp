#include "compiler/frontend/mixed_pointers.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "compiler/support/address_space.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

// Changes the type of `pointer`, and of all that has taken its type from it.
void retype(Instruction& pointer, Type* generic) {
  if (pointer.getType() == generic) return;
  pointer.mutateType(generic);

  for (User* user : SmallVector<User*>(pointer.users())) {
    if (isa<ICmpInst, SelectInst>(user)) {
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

}  // namespace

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
}

}  // namespace heddle::compiler
