#include "compiler/cpu/target/x86/ternary_logic.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/PatternMatch.h>

namespace heddle::compiler {
namespace {

using namespace llvm;
using Inputs = SmallSetVector<Value*, 8>;

constexpr unsigned kMaxOperations = 6;
constexpr unsigned kRegisterBits = 512;

bool isAllOnes(Value* value) {
  return PatternMatch::match(value, PatternMatch::m_AllOnes());
}

// Fusion stays within a block, since an operation in another one may have been hoisted out of a
// loop.
bool isLogicBeside(const Value* value, const Instruction& root) {
  const auto* operation = dyn_cast<Instruction>(value);
  return operation && operation->isBitwiseLogicOp() && operation->getParent() == root.getParent();
}

// Returns the at most three inputs of the largest expression that ends in `root`. Returns none if
// that has only one or two operations, which LLVM fuses itself.
Inputs findInputs(Instruction& root) {
  Inputs inputs;
  Inputs best;
  inputs.insert(&root);
  for (unsigned operations = 1; operations <= kMaxOperations; ++operations) {
    Instruction* latest = nullptr;
    for (Value* input : inputs) {
      if (!isLogicBeside(input, root)) continue;
      auto* operation = cast<Instruction>(input);
      if (latest == nullptr || latest->comesBefore(operation)) latest = operation;
    }
    if (latest == nullptr) break;

    inputs.remove(latest);
    inputs.insert_range(make_filter_range(latest->operand_values(), std::not_fn(isAllOnes)));
    if (operations > 2 && inputs.size() <= 3) best = inputs;
  }
  return best;
}

std::uint8_t truthTable(Value* value, const Inputs& inputs) {
  constexpr std::array<std::uint8_t, 3> kColumns{0xF0, 0xCC, 0xAA};
  if (inputs.contains(value)) return kColumns[find(inputs, value) - inputs.begin()];
  if (isAllOnes(value)) return 0xFF;

  const auto& operation = *cast<Instruction>(value);
  const std::uint8_t left = truthTable(operation.getOperand(0), inputs);
  const std::uint8_t right = truthTable(operation.getOperand(1), inputs);
  if (operation.getOpcode() == Instruction::And) return left & right;
  return operation.getOpcode() == Instruction::Or ? left | right : left ^ right;
}

void fuse(Instruction& root, const Inputs& inputs) {
  IRBuilder<> builder(&root);
  const bool isWide = root.getType()->getScalarSizeInBits() == 64;
  SmallVector<Value*> operands(inputs.getArrayRef());
  operands.resize(3, inputs.front());
  operands.push_back(builder.getInt32(truthTable(&root, inputs)));
  root.replaceAllUsesWith(builder.CreateIntrinsic(
      isWide ? Intrinsic::x86_avx512_pternlog_q_512 : Intrinsic::x86_avx512_pternlog_d_512,
      operands));
}

}  // namespace

unsigned fuseBitwiseLogic(Function& function) {
  unsigned count = 0;

  for (BasicBlock& block : function) {
    for (Instruction& root : make_early_inc_range(reverse(block))) {
      const Type& type = *root.getType();
      const bool fits = (type.isIntOrIntVectorTy(32) || type.isIntOrIntVectorTy(64)) &&
                        type.getPrimitiveSizeInBits() == kRegisterBits;
      if (!root.isBitwiseLogicOp() || !fits) continue;

      const Inputs inputs = root.use_empty() ? Inputs() : findInputs(root);
      if (!inputs.empty()) {
        fuse(root, inputs);
        ++count;
      }
      if (root.use_empty()) root.eraseFromParent();
    }
  }
  return count;
}

}  // namespace heddle::compiler
