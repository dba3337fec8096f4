#include "compiler/lowering/inline_calls.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/lowering/arithmetic.h"
#include "compiler/lowering/real_calls.h"
#include "compiler/lowering/survey.h"
#include "compiler/lowering/unspecified_values.h"
#include "compiler/support/build_error.h"
#include "compiler/support/debug_info.h"
#include "compiler/support/loop_anchors.h"
#include "compiler/support/optimizations.h"
#include "compiler/support/optimizer.h"
#include "compiler/support/primitives.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

std::string quoted(const Value& value) {
  return "'" + demangle(value.getName()) + "'";
}

// getCalledFunction would return null for a callee that was declared with another type.
Function* calleeOf(const CallInst& call) {
  return dyn_cast<Function>(call.getCalledOperand()->stripPointerCastsAndAliases());
}

SmallVector<CallInst*> callsToDefinitions(Function& function) {
  SmallVector<CallInst*> calls;
  for (Instruction& instruction : instructions(function)) {
    auto* call = dyn_cast<CallInst>(&instruction);
    if (call && calleeOf(*call) && !calleeOf(*call)->isDeclaration()) calls.push_back(call);
  }
  return calls;
}

// Drops annotations that LLVM could exploit, and traps. `restrict` on a helper's parameter would
// let LLVM carry values across the helper's barriers, and a trap would end the application.
void dropHazards(Function& function) {
  for (Argument& parameter : function.args()) {
    parameter.removeAttr(Attribute::NoAlias);
    parameter.removeAttr(Attribute::NoUndef);
    // A built-in has these from the first unit that declared it, which may have fast math.
    parameter.removeAttr(Attribute::NoFPClass);
  }
  function.removeRetAttr(Attribute::NoUndef);
  function.removeRetAttr(Attribute::NoFPClass);

  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    instruction.setMetadata(LLVMContext::MD_noalias, nullptr);
    instruction.setMetadata(LLVMContext::MD_alias_scope, nullptr);
    instruction.setMetadata(LLVMContext::MD_tbaa, nullptr);
    instruction.setMetadata(LLVMContext::MD_tbaa_struct, nullptr);
    instruction.setMetadata(LLVMContext::MD_nontemporal, nullptr);
    auto* call = dyn_cast<CallInst>(&instruction);
    if (call == nullptr) continue;

    const Intrinsic::ID intrinsic = call->getIntrinsicID();
    if (intrinsic == Intrinsic::trap || intrinsic == Intrinsic::debugtrap) {
      call->eraseFromParent();
      continue;
    }
    // Passing an uninitialized value is a common slip, and must not make the call unreachable.
    for (unsigned index = 0; index < call->arg_size(); ++index) {
      call->removeParamAttr(index, Attribute::NoUndef);
      call->removeParamAttr(index, Attribute::NoAlias);
    }
    call->removeRetAttr(Attribute::NoUndef);
  }
}

// volatile-removal: makes the accesses to a private `volatile` integer ordinary ones.
//
//   volatile int i = get_local_id(0);   ->   int i = get_local_id(0);
//
// Kernels write this to stop a GPU's compiler from hoisting, but here it would hide that the value
// is an id. Removing it is safe since nothing else can see the variable. A float stays volatile,
// because programs use that as a fence against fast math.
unsigned dropPrivateVolatility(Function& function) {
  unsigned count = 0;
  for (Instruction& access : instructions(function)) {
    if (!isa<LoadInst, StoreInst>(access) || !getLoadStoreType(&access)->isIntegerTy()) continue;
    if (!access.isVolatile() || !isa<AllocaInst>(getLoadStorePointerOperand(&access))) continue;
    if (auto* load = dyn_cast<LoadInst>(&access)) load->setVolatile(false);
    if (auto* store = dyn_cast<StoreInst>(&access)) store->setVolatile(false);
    ++count;
  }
  return count;
}

bool usesSubGroups(const Function& function) {
  return any_of(instructions(function), [](const Instruction& instruction) {
    const Primitive primitive = primitiveOf(instruction);
    return primitive == Primitive::LaneId || isAcrossLanes(primitive);
  });
}

class Inliner {
 public:
  Inliner(bool hasFma, Optimizer& optimizer, Optimizations& optimizations, bool prefersCalls)
      : hasFma_(hasFma),
        optimizer_(optimizer),
        optimizations_(optimizations),
        prefersCalls_(prefersCalls) {}

  // Works bottom-up, so that each callee is simplified once and not at every call site.
  void inlineInto(Function& function) {
    if (done_.contains(&function)) return;
    if (!started_.insert(&function).second) {
      throw BuildError("function " + quoted(function) + " is recursive, which OpenCL forbids");
    }

    dropHazards(function);
    optimizations_.run("volatile-removal", [&] { return dropPrivateVolatility(function); });
    defineUnspecifiedValues(function);
    pinDownArithmetic(function, hasFma_);

    // Simplifying turns the call of an OpenCL block into a direct call, which takes another round.
    SmallVector<CallInst*> calls = callsToDefinitions(function);
    do {
      // Go backwards: inlining splits the basic block, and the tail that it moves is then short.
      for (CallInst* call : reverse(calls)) {
        inlineCall(*call);
      }
      if (!function.hasFnAttribute(kForDebuggerAttribute)) optimizer_.tidy(function);
      calls = callsToDefinitions(function);
      erase_if(calls, [&](const CallInst* call) { return kept_.contains(realCallee(*call)); });
    } while (!calls.empty());

    done_.insert(&function);
    if (optimizations_.allows("real-calls") && shouldStayACall(function, prefersCalls_))
      kept_.insert(&function);
  }

 private:
  void inlineCall(CallInst& call) {
    Function& callee = *calleeOf(call);
    if (callee.getFunctionType() != call.getFunctionType()) {
      throw BuildError("function " + quoted(callee) + " is called with other types than it has");
    }
    inlineInto(callee);

    call.setCalledFunction(&callee);
    if (kept_.contains(&callee)) return;

    InlineFunctionInfo info;
    const InlineResult result = InlineFunction(call, info);
    if (!result.isSuccess()) {
      throw BuildError("cannot call " + quoted(callee) + ": " + result.getFailureReason());
    }
  }

  bool hasFma_;
  Optimizer& optimizer_;
  Optimizations& optimizations_;
  bool prefersCalls_;
  SmallPtrSet<const Function*, 8> kept_;
  SmallPtrSet<Function*, 32> started_;
  SmallPtrSet<Function*, 32> done_;
};

void returnAtEnds(Function& kernel) {
  for (Instruction* end : callsTo(Primitive::EndItem, kernel)) {
    BasicBlock* block = end->getParent();
    block->splitBasicBlock(end);
    ReplaceInstWithInst(block->getTerminator(), ReturnInst::Create(kernel.getContext()));
    end->eraseFromParent();
  }
  EliminateUnreachableBlocks(kernel);
}

// `function` is the kernel or one that it calls.
void requireDefinitions(Function& function, const Function& kernel) {
  for (Instruction& instruction : instructions(function)) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    if (call == nullptr) continue;

    const Function* callee = calleeOf(*call);
    if (call->isInlineAsm()) throw BuildError("kernel " + quoted(kernel) + " holds assembly");
    if (callee == nullptr) {
      throw BuildError("kernel " + quoted(kernel) + " calls through a function pointer");
    }
    if (!callee->isDeclaration() || callee->isIntrinsic() || isMathPrimitive(*callee)) continue;
    if (primitiveOf(*callee) != Primitive::None) continue;
    throw BuildError("kernel " + quoted(kernel) + " calls undefined function " + quoted(*callee));
  }
}

}  // namespace

void inlineCalls(std::span<Function* const> kernels, bool hasFma, Optimizer& optimizer,
                 Optimizations& optimizations, bool prefersCalls) {
  if (kernels.empty()) return;
  Module& program = *kernels.front()->getParent();
  if (any_of(program, usesSubGroups)) for_each(program, anchorLoopHeaders);

  Inliner inliner(hasFma, optimizer, optimizations, prefersCalls);
  for (Function* kernel : kernels) {
    inliner.inlineInto(*kernel);
    returnAtEnds(*kernel);
    unfuseSumsOfGathers(*kernel);
    requireDefinitions(*kernel, *kernel);
    for (Function* callee : realCallees(*kernel)) {
      requireDefinitions(*callee, *kernel);
    }
  }
  for (Function* kernel : kernels) {
    if (!survey(*kernel).usesSubGroups) dropAnchors(*kernel);
  }
}

}  // namespace heddle::compiler
