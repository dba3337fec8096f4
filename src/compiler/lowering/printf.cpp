#include "compiler/lowering/printf.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "compiler/lowering/variables.h"
#include "compiler/support/address_space.h"
#include "compiler/support/build_error.h"
#include "protocol/host_services.h"

namespace heddle::compiler {
namespace {

HeddlePrintArgument describe(llvm::Type* type) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  HeddlePrintArgument description{};
  description.bits = type->getScalarSizeInBits();
  description.components = vector != nullptr ? vector->getNumElements() : 1;

  if (type->isPointerTy()) {
    description.kind = kHeddlePrintPointer;
    description.bits = 64;
  } else if (type->isFPOrFPVectorTy()) {
    description.kind = kHeddlePrintFloating;
  } else if (!type->isIntOrIntVectorTy()) {
    throw BuildError("printf takes only numbers, vectors and pointers");
  }
  return description;
}

llvm::Value* widen(llvm::IRBuilder<>& builder, llvm::Value* scalar) {
  if (scalar->getType()->isIntegerTy())
    return builder.CreateZExtOrTrunc(scalar, builder.getInt64Ty());
  if (scalar->getType()->isFloatingPointTy()) {
    scalar = builder.CreateFPCast(scalar, builder.getDoubleTy());
  } else if (scalar->getType()->getPointerAddressSpace() == kLocalSpace) {
    // On a GPU its bits are only an offset.
    scalar = builder.CreateAddrSpaceCast(scalar, builder.getPtrTy(kGenericSpace));
  }
  return builder.CreateBitOrPointerCast(scalar, builder.getInt64Ty());
}

llvm::Value* constantBytes(llvm::Module& program, llvm::ArrayRef<std::uint8_t> bytes) {
  llvm::Constant* data = llvm::ConstantDataArray::get(program.getContext(), bytes);
  auto* variable = new llvm::GlobalVariable(
      program, data->getType(), true, llvm::GlobalValue::PrivateLinkage, data, "printf.types",
      nullptr, llvm::GlobalValue::NotThreadLocal, kConstantSpace);
  variable->addAttribute(kOnlyPrintedAttribute);
  return variable;
}

llvm::Value* privateArray(llvm::IRBuilder<>& builder, llvm::ArrayRef<llvm::Value*> values) {
  llvm::BasicBlock& entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  llvm::Type* type = llvm::ArrayType::get(builder.getInt64Ty(), std::max<size_t>(values.size(), 1));
  llvm::Value* array = llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
  for (const auto [index, value] : llvm::enumerate(values)) {
    builder.CreateStore(value, builder.CreateConstInBoundsGEP2_64(type, array, 0, index));
  }
  return array;
}

void markPrintedLiterals(llvm::Function& printf) {
  const auto prints = [&](const llvm::User* user) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(user);
    return call != nullptr && call->getCalledOperand() == &printf;
  };
  for (llvm::GlobalVariable& variable : printf.getParent()->globals()) {
    if (variable.hasGlobalUnnamedAddr() && llvm::all_of(variable.users(), prints))
      variable.addAttribute(kOnlyPrintedAttribute);
  }
}

void lowerCall(llvm::CallInst& call) {
  llvm::IRBuilder<> builder(&call);
  llvm::SmallVector<std::uint8_t> types;
  llvm::SmallVector<llvm::Value*> values;
  for (llvm::Value* argument : llvm::drop_begin(call.args())) {
    const HeddlePrintArgument type = describe(argument->getType());
    types.append({type.kind, type.bits, type.components});
    for (unsigned i = 0; i < type.components; ++i) {
      const bool isVector = argument->getType()->isVectorTy();
      values.push_back(
          widen(builder, isVector ? builder.CreateExtractElement(argument, i) : argument));
    }
  }

  llvm::Module& program = *call.getModule();
  llvm::Type* word = builder.getInt64Ty();
  llvm::FunctionCallee host = program.getOrInsertFunction(
      "__heddle_host_call", word, builder.getInt32Ty(), word, word, word, word);
  llvm::cast<llvm::Function>(host.getCallee())->setCallingConv(llvm::CallingConv::SPIR_FUNC);

  llvm::CallInst* result = builder.CreateCall(
      host, {builder.getInt32(kHeddlePrint), widen(builder, call.getArgOperand(0)),
             widen(builder, constantBytes(program, types)), builder.getInt64(call.arg_size() - 1),
             widen(builder, privateArray(builder, values))});
  result->setCallingConv(llvm::CallingConv::SPIR_FUNC);
  call.replaceAllUsesWith(builder.CreateTrunc(result, call.getType()));
  call.eraseFromParent();
}

}  // namespace

void lowerPrintf(llvm::Module& program) {
  llvm::Function* printf = program.getFunction("printf");
  if (printf == nullptr || !printf->isDeclaration()) return;
  markPrintedLiterals(*printf);

  for (llvm::User* user : llvm::make_early_inc_range(printf->users())) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(user);
    if (call != nullptr && call->arg_size() > 0 && call->getType()->isIntegerTy(32))
      lowerCall(*call);
  }
  if (printf->use_empty()) printf->eraseFromParent();
}

}  // namespace heddle::compiler
