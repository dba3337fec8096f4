#include "compiler/frontend/spirv/body.h"

#include "compiler/frontend/spirv/families.h"
#include "compiler/frontend/spirv/lines.h"

namespace heddle::compiler::spirv {
namespace {

using llvm::Value;

bool isHint(unsigned opcode) {
  switch (opcode) {
    case spv::OpNop:
    case spv::OpLoopMerge:
    case spv::OpSelectionMerge:
    case spv::OpLoopControlINTEL:
    case spv::OpLifetimeStart:
    case spv::OpLifetimeStop:
    case spv::OpAssumeTrueKHR:
    case spv::OpAliasDomainDeclINTEL:
    case spv::OpAliasScopeDeclINTEL:
    case spv::OpAliasScopeListDeclINTEL:
    case newer::OpUntypedPrefetchKHR: return true;
    default: return false;
  }
}

llvm::FastMathFlags fastMathFlags(const Operation& operation) {
  llvm::FastMathFlags flags;
  const Instruction* decoration = operation.decoration(spv::DecorationFPFastMathMode);
  const std::uint32_t mode = decoration != nullptr ? (*decoration)[2] : 0;
  flags.setNoNaNs((mode & spv::FPFastMathModeNotNaNMask) != 0);
  flags.setNoInfs((mode & spv::FPFastMathModeNotInfMask) != 0);
  flags.setNoSignedZeros((mode & spv::FPFastMathModeNSZMask) != 0);
  flags.setAllowReciprocal((mode & spv::FPFastMathModeAllowRecipMask) != 0);
  flags.setAllowContract((mode & spv::FPFastMathModeAllowContractFastINTELMask) != 0);
  flags.setAllowReassoc((mode & spv::FPFastMathModeAllowReassocINTELMask) != 0);
  if ((mode & spv::FPFastMathModeFastMask) != 0) flags.setFast();
  return flags;
}

Value* translateCall(const Operation& operation) {
  llvm::Function& callee =
      operation.translation.functionOf(operation.literal(0), operation.instruction);
  operation.require(operation.size() == callee.arg_size() + 1,
                    "it has the wrong number of arguments");

  llvm::SmallVector<Value*> arguments;
  for (const llvm::Argument& parameter : callee.args()) {
    arguments.push_back(operation.value(parameter.getArgNo() + 1, parameter.getType()));
  }
  llvm::CallInst* call = operation.builder.CreateCall(&callee, arguments);
  call->setCallingConv(callee.getCallingConv());
  call->setAttributes(callee.getAttributes().removeFnAttributes(callee.getContext()));
  return call;
}

Value* translateExtended(const Operation& operation) {
  const Instruction& instruction = operation.instruction;
  const std::string set = instructionSetOf(operation.translation.index, instruction);
  if (isNonSemantic(set)) return nullptr;
  operation.require(set == "OpenCL.std", "the instruction set " + set + " is not supported");
  return translateStandard(Operation(operation.translation, instruction, 2), operation.literal(1));
}

Value* translateFamily(const Operation& operation) {
  const llvm::IRBuilderBase::FastMathFlagGuard guard(operation.builder);
  operation.builder.setFastMathFlags(fastMathFlags(operation));

  switch (operation.opcode) {
    case spv::OpFunctionCall: return translateCall(operation);
    case spv::OpExtInst:
    case newer::OpExtInstWithForwardRefsKHR: return translateExtended(operation);
    default: break;
  }
  for (const auto translate :
       {translateArithmetic, translateComparison, translateConversion, translateComposite,
        translateAddress, translateAccess, translateSynchronization, translateGroup, translateImage,
        translatePipe, translateEnqueue}) {
    if (Value* result = translate(operation)) return result;
  }
  operation.instruction.fail("OpenCL has no such instruction within a function");
}

bool isIn(unsigned opcode, unsigned first, unsigned last) {
  return opcode >= first && opcode <= last;
}

// What the scope in the first operand may be, or empty if there is none. The device's clock serves
// every scope.
llvm::SmallVector<unsigned, 2> possibleScopes(unsigned opcode) {
  if (opcode == spv::OpReadClockKHR) return {spv::ScopeDevice};
  if (isIn(opcode, spv::OpGroupAsyncCopy, spv::OpGroupWaitEvents) ||
      opcode == newer::OpUntypedGroupAsyncCopyKHR)
    return {spv::ScopeWorkgroup};
  if (isIn(opcode, spv::OpGroupNonUniformElect, spv::OpGroupNonUniformLogicalXor) ||
      opcode == spv::OpGroupNonUniformRotateKHR)
    return {spv::ScopeSubgroup};
  if (opcode == spv::OpControlBarrier || opcode == spv::OpControlBarrierWaitINTEL ||
      isIn(opcode, spv::OpGroupAll, spv::OpGroupSMax) ||
      isIn(opcode, spv::OpGroupIMulKHR, spv::OpGroupLogicalXorKHR) ||
      isIn(opcode, spv::OpGroupReserveReadPipePackets, spv::OpGroupCommitWritePipe))
    return {spv::ScopeWorkgroup, spv::ScopeSubgroup};
  return {};
}

// A function may be handed its execution scope. The instruction is then translated for each.
Value* translateForEach(const Operation& operation, llvm::ArrayRef<unsigned> scopes) {
  llvm::IRBuilder<>& builder = operation.builder;
  llvm::Function* function = builder.GetInsertBlock()->getParent();
  const auto newBlock = [&] {
    return llvm::BasicBlock::Create(builder.getContext(), "", function);
  };
  llvm::BasicBlock* join = newBlock();
  llvm::SwitchInst* choice = builder.CreateSwitch(operation.integer(0, 32), join);

  llvm::SmallVector<std::pair<Value*, llvm::BasicBlock*>> results;
  for (const unsigned scope : scopes) {
    builder.SetInsertPoint(newBlock());
    choice->addCase(builder.getInt32(scope), builder.GetInsertBlock());
    Operation forScope = operation;
    forScope.executionScope = scope;
    results.emplace_back(translateFamily(forScope), builder.GetInsertBlock());
    builder.CreateBr(join);
  }
  choice->setDefaultDest(results.back().second);
  choice->removeCase(std::prev(choice->case_end()));

  builder.SetInsertPoint(join);
  if (results.front().first->getType()->isVoidTy()) return results.front().first;
  llvm::PHINode* result = builder.CreatePHI(results.front().first->getType(), results.size());
  for (const auto& [value, block] : results) {
    result->addIncoming(value, block);
  }
  return result;
}

}  // namespace

Value* translateInBody(const Operation& operation) {
  if (isHint(operation.opcode)) return nullptr;
  const auto scopes = possibleScopes(operation.opcode);
  if (scopes.empty() || llvm::isa<llvm::Constant>(operation.value(0)))
    return translateFamily(operation);
  return translateForEach(operation, scopes);
}

}  // namespace heddle::compiler::spirv
