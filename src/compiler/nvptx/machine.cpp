#include "compiler/nvptx/machine.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Transforms/Utils/LowerMemIntrinsics.h>

#include "compiler/nvptx/pass_gate.h"
#include "compiler/nvptx/ptx_repairs.h"
#include "compiler/support/build_error.h"
#include "compiler/support/signed_zeros.h"
#include "compiler/support/wide_integers.h"
#include "protocol/kernel_abi.h"

namespace heddle::compiler {

using namespace llvm;

namespace {

// From this many bytes on, LLVM copies memory in a loop.
constexpr std::uint64_t kLongMove = 128;

// LLVM turns a long load that is only stored into a copy at the store, whatever was written
// between.
void keepLoadInPlace(StoreInst& store) {
  auto* load = dyn_cast<LoadInst>(store.getValueOperand());
  if (load == nullptr || store.getDataLayout().getTypeStoreSize(load->getType()) < kLongMove)
    return;
  load->setMetadata(LLVMContext::MD_noundef, nullptr);
  store.setOperand(0, IRBuilder<>(&store).CreateFreeze(load));
}

// LLVM drops a long move between two address spaces that may overlap.
void expandMixedMove(MemMoveInst& move, const TargetMachine& machine) {
  const std::optional<APInt> length = move.getLengthInBytes();
  if (move.getSourceAddressSpace() == move.getDestAddressSpace() ||
      (length && length->ult(kLongMove)))
    return;

  IRBuilder<> builder(&move);
  const auto generic = [&](Value* pointer) {
    return builder.CreateAddrSpaceCast(pointer, builder.getPtrTy());
  };
  auto* even = cast<MemMoveInst>(builder.CreateMemMove(
      generic(move.getRawDest()), move.getDestAlign(), generic(move.getRawSource()),
      move.getSourceAlign(), move.getLength(), move.isVolatile()));
  expandMemMoveAsLoop(even, machine.getTargetTransformInfo(*move.getFunction()));
  even->eraseFromParent();
  move.eraseFromParent();
}

// LLVM widens a shift into the sign bit as a product with the least integer, which has the wrong
// sign.
void forgetSignedRange(Instruction& shift) {
  const auto* count = dyn_cast<ConstantInt>(shift.getOperand(1));
  if (count == nullptr || count->equalsInt(count->getBitWidth() - 1))
    shift.setHasNoSignedWrap(false);
}

// LLVM folds a test of a shift's count into the shift, which sees only 32 bits of that count.
void maskLongCount(Instruction& shift) {
  Value* count = shift.getOperand(1);
  const Value* source = isa<TruncInst>(count) ? cast<User>(count)->getOperand(0) : count;
  if (isa<Constant, ZExtInst>(source) || source->getType()->getScalarSizeInBits() <= 32 ||
      !isPowerOf2_32(count->getType()->getScalarSizeInBits()) ||
      none_of(shift.users(), IsaPred<SelectInst, PHINode, FreezeInst>))
    return;
  shift.setOperand(
      1, IRBuilder<>(&shift).CreateAnd(count, count->getType()->getScalarSizeInBits() - 1));
}

// LLVM finds no instruction for a half as two bytes.
void splitIntoBytes(BitCastInst& cast) {
  if (!cast.getSrcTy()->isHalfTy() || !cast.getType()->isVectorTy()) return;
  IRBuilder<> builder(&cast);
  cast.setOperand(
      0, builder.CreateFreeze(builder.CreateBitCast(cast.getOperand(0), builder.getInt16Ty())));
}

void avoidBackEndFaults(Function& function, const TargetMachine& machine) {
  keepSignsOfZeros(function);
  for (Instruction* instruction : to_vector(make_pointer_range(instructions(function)))) {
    if (instruction->getOpcode() == Instruction::Shl) forgetSignedRange(*instruction);
    if (instruction->isLogicalShift()) maskLongCount(*instruction);
    if (auto* cast = dyn_cast<BitCastInst>(instruction)) splitIntoBytes(*cast);
    if (auto* store = dyn_cast<StoreInst>(instruction)) keepLoadInPlace(*store);
    if (auto* move = dyn_cast<MemMoveInst>(instruction)) expandMixedMove(*move, machine);
  }
}

}  // namespace

std::unique_ptr<TargetMachine> makeGpuMachine() {
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();

  const Triple triple("nvptx64-nvidia-cuda");
  std::string error;
  TargetOptions options;
  options.AllowFPOpFusion = FPOpFusion::Strict;
  // This version of PTX, which drivers read from release 530 on, allows parameters above 4 KiB.
  return std::unique_ptr<TargetMachine>(
      TargetRegistry::lookupTarget(triple, error)
          ->createTargetMachine(triple, protocol::kPtxLevel, "+ptx81", options, std::nullopt,
                                std::nullopt, CodeGenOptLevel::Aggressive));
}

void adoptForGpu(Module& program) {
  for (Function& function : program) {
    if (function.getCallingConv() != CallingConv::PTX_Kernel)
      function.setCallingConv(CallingConv::C);
    if (const Intrinsic::ID id = function.getIntrinsicID())
      function.setAttributes(
          Intrinsic::getAttributes(program.getContext(), id, function.getFunctionType()));
    for (Instruction& instruction : instructions(function)) {
      auto* call = dyn_cast<CallBase>(&instruction);
      if (call == nullptr) continue;
      call->setCallingConv(CallingConv::C);
      // Clang makes every call convergent, which keeps its loop from being unrolled.
      if (call->getIntrinsicID() != Intrinsic::not_intrinsic) call->setNotConvergent();
    }
  }
}

std::string emitPtx(Module& program, TargetMachine& machine) {
  for (Function& function : program) {
    avoidBackEndFaults(function, machine);
  }

  expandWideIntegersInline();
  SmallString<0> text;
  raw_svector_ostream stream(text);
  legacy::PassManager passes;
  passes.add(new TargetLibraryInfoWrapperPass(machine.getTargetTriple()));
  if (machine.addPassesToEmitFile(passes, stream, nullptr, CodeGenFileType::AssemblyFile))
    throw BuildError("LLVM cannot write PTX");
  PassGate gate(program);
  passes.run(program);
  return repairPtx(text);
}

}  // namespace heddle::compiler
