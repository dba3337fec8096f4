#include "compiler/frontend/spirv/constants.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Support/SaveAndRestore.h>

#include "compiler/frontend/spirv/families.h"
#include "protocol/image_abi.h"

namespace heddle::compiler::spirv {
namespace {

using llvm::Constant;
using llvm::Type;

// The bytes that the application has set, or none.
std::span<const std::uint8_t> specialization(const Operation& constant) {
  const Instruction* id = constant.decoration(spv::DecorationSpecId);
  if (id == nullptr || constant.opcode < spv::OpSpecConstantTrue) return {};
  const auto& values = constant.translation.options.specializations;
  const auto found = values.find((*id)[2]);
  return found == values.end() ? std::span<const std::uint8_t>() : found->second;
}

Constant* boolean(const Operation& constant, bool byDefault) {
  const std::span<const std::uint8_t> given = specialization(constant);
  return constant.builder.getInt1(given.empty() ? byDefault : given.front() != 0);
}

Constant* scalar(const Operation& constant) {
  Type* type = constant.resultType();
  constant.require(type->isIntegerTy() || type->isFloatingPointTy(), "the result must be a number");
  const unsigned width = type->getPrimitiveSizeInBits();

  llvm::APInt bits = constant.bits(0, width);
  if (const std::span<const std::uint8_t> given = specialization(constant); !given.empty()) {
    bits = llvm::APInt(given.size() * 8, 0);
    llvm::LoadIntFromMemory(bits, given.data(), given.size());
  }
  return llvm::ConstantExpr::getBitCast(constant.builder.getInt(bits.zextOrTrunc(width)), type);
}

Constant* composite(const Operation& constant) {
  Type* type = constant.resultType();
  constant.require(type->isVectorTy() || type->isAggregateType(), "the result is no composite");
  const std::uint64_t count = type->isStructTy()  ? type->getStructNumElements()
                              : type->isArrayTy() ? type->getArrayNumElements()
                                                  : componentsOf(type);
  constant.require(constant.size() == count, "it has the wrong number of constituents");

  llvm::SmallVector<Constant*> parts;
  for (unsigned index = 0; index < count; ++index) {
    Type* part = type->getContainedType(type->isStructTy() ? index : 0);
    parts.push_back(llvm::cast<Constant>(constant.value(index, part)));
  }
  if (auto* array = llvm::dyn_cast<llvm::ArrayType>(type))
    return llvm::ConstantArray::get(array, parts);
  if (auto* structure = llvm::dyn_cast<llvm::StructType>(type))
    return llvm::ConstantStruct::get(structure, parts);
  return llvm::ConstantVector::get(parts);
}

Constant* sampler(const Operation& constant) {
  // OpenCL C lists the addressing modes in the same order, one bit further up.
  const unsigned addressing = constant.literal(0);
  constant.require(addressing <= spv::SamplerAddressingModeRepeatMirrored,
                   "there is no such addressing mode");
  const bool isLinear = constant.literal(2) == spv::SamplerFilterModeLinear;
  return constant.builder.getInt64((addressing << 1) |
                                   (constant.literal(1) != 0 ? kHeddleNormalized : 0) |
                                   (isLinear ? kHeddleLinear : kHeddleNearest));
}

// Runs the operation as in a function, and folds whatever code it makes.
Constant* evaluate(Translation& translation, const Instruction& instruction) {
  llvm::IRBuilder<>& builder = translation.builder;
  const llvm::IRBuilderBase::InsertPointGuard place(builder);
  // If this fails, the whole module goes.
  llvm::Function* scratch =
      llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), false),
                             llvm::GlobalValue::InternalLinkage, "", translation.module);
  builder.SetInsertPoint(llvm::BasicBlock::Create(builder.getContext(), "", scratch));

  Operation operation(translation, instruction, 1);
  operation.opcode = instruction[0];
  llvm::Value* result = nullptr;
  for (const auto translate : {translateArithmetic, translateComparison, translateConversion,
                               translateComposite, translateAddress}) {
    if (result == nullptr) result = translate(operation);
  }
  if (result == nullptr)
    instruction.fail("Op" + nameOf("Op", operation.opcode) + " cannot make a constant");

  const llvm::WeakTrackingVH folded(result);
  for (llvm::Instruction& made : scratch->front()) {
    if (Constant* constant = llvm::ConstantFoldInstruction(&made, scratch->getDataLayout()))
      made.replaceAllUsesWith(constant);
  }
  auto* constant = llvm::dyn_cast<Constant>(folded);
  instruction.require(constant != nullptr, "its value cannot be known before the program runs");
  scratch->eraseFromParent();
  return foldFully(constant, translation.module.getDataLayout());
}

}  // namespace

Constant* foldFully(Constant* value, const llvm::DataLayout& layout) {
  value = llvm::ConstantFoldConstant(value, layout);
  if (llvm::isa<llvm::UndefValue>(value)) return Constant::getNullValue(value->getType());
  if (!value->containsUndefOrPoisonElement()) return value;
  return Constant::replaceUndefsWith(value,
                                     Constant::getNullValue(value->getType()->getScalarType()));
}

Constant* translateConstant(Translation& translation, const Instruction& instruction) {
  const llvm::SaveAndRestore noLocals(translation.function, {});
  const Operation constant(translation, instruction);
  switch (instruction.opcode) {
    case spv::OpConstantTrue:
    case spv::OpSpecConstantTrue: return boolean(constant, true);
    case spv::OpConstantFalse:
    case spv::OpSpecConstantFalse: return boolean(constant, false);
    case spv::OpConstant:
    case spv::OpSpecConstant: return scalar(constant);
    case spv::OpConstantComposite:
    case spv::OpSpecConstantComposite: return composite(constant);
    case spv::OpConstantSampler: return sampler(constant);
    case spv::OpUndef:
    case spv::OpConstantNull:
      return Constant::getNullValue(translation.types.getSized(instruction.type, instruction));
    case spv::OpSpecConstantOp: return evaluate(translation, instruction);
    default: instruction.fail("it is no constant that OpenCL has");
  }
}

}  // namespace heddle::compiler::spirv
