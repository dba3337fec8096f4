#include "compiler/cpu/target/x86/vector_math.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/Module.h>

#include <bit>

#include "compiler/support/primitives.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

// The narrowest vector register holds this many floats.
constexpr unsigned kFewestLanes = 4;

// SLEEF's "finz" and "cinz" functions are deterministic: no lane's result depends on another lane.
std::string sleefName(StringRef primitive, unsigned lanes, Level level) {
  const auto [function, accuracy] = primitive.drop_front(kSleefPrefix.size()).rsplit('_');
  const char* family = level == Level::Sse42 ? "cinz" : "finz";
  const char* extension = level == Level::Avx512 ? "avx512f"
                          : level == Level::Avx2 ? "avx2"
                                                 : "sse4";
  return ("Sleef_" + Twine(family) + "_" + function + Twine(lanes) + "_" + accuracy + extension)
      .str();
}

Value* callSleef(IRBuilder<>& builder, StringRef primitive, ArrayRef<Value*> operands,
                 Level level) {
  auto* type = cast<FixedVectorType>(operands.front()->getType());
  const SmallVector<Type*> parameters(operands.size(), type);
  const FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      sleefName(primitive, type->getNumElements(), level),
      FunctionType::get(type, parameters, false));
  CallInst* call = builder.CreateCall(callee, operands);
  call->setDoesNotAccessMemory();
  call->setDoesNotThrow();
  call->addFnAttr(Attribute::WillReturn);
  return call;
}

// Within one level, the estimate has the same bits at every vector width.
Value* estimateRsqrt(IRBuilder<>& builder, Value* x, Level level) {
  using namespace Intrinsic;
  const unsigned lanes = cast<FixedVectorType>(x->getType())->getNumElements();
  const unsigned width = Log2_32(lanes / kFewestLanes);
  if (level != Level::Avx512) {
    constexpr std::array kByWidth{x86_sse_rsqrt_ps, x86_avx_rsqrt_ps_256};
    return builder.CreateIntrinsic(kByWidth.at(width), {x});
  }

  constexpr std::array kByWidth{x86_avx512_rsqrt14_ps_128, x86_avx512_rsqrt14_ps_256,
                                x86_avx512_rsqrt14_ps_512};
  Value* allLanes = Constant::getAllOnesValue(builder.getIntNTy(std::max(lanes, 8U)));
  return builder.CreateIntrinsic(kByWidth.at(width),
                                 {x, Constant::getNullValue(x->getType()), allLanes});
}

// Returns `lanes` lanes of `value`, starting at `first`. A value that is too short is repeated.
Value* registerAt(IRBuilder<>& builder, Value* value, unsigned first, unsigned lanes) {
  auto* type = dyn_cast<FixedVectorType>(value->getType());
  if (type == nullptr) return builder.CreateVectorSplat(lanes, value);

  SmallVector<int> picks;
  for (unsigned lane = first; lane < first + lanes; ++lane) {
    picks.push_back(lane % type->getNumElements());
  }
  return builder.CreateShuffleVector(value, picks);
}

Value* lower(CallInst& call, StringRef primitive, Level level) {
  IRBuilder<> builder(&call);
  auto* vectorType = dyn_cast<FixedVectorType>(call.getType());
  const unsigned length = vectorType ? vectorType->getNumElements() : 1;
  const bool isEstimate = primitive.starts_with(kRoughRsqrt);
  unsigned lanes = registerBytesOf(level) * 8 / call.getType()->getScalarSizeInBits();
  // Use the narrowest form, since on Intel's cores a 512-bit instruction takes an execution port
  // away from the scalar code around it.
  if (isEstimate) lanes = std::clamp(std::bit_ceil(length), kFewestLanes, lanes);

  SmallVector<Value*> results;
  for (unsigned first = 0; first < length; first += lanes) {
    SmallVector<Value*> operands;
    for (Value* operand : call.args()) {
      operands.push_back(registerAt(builder, operand, first, lanes));
    }
    results.push_back(isEstimate ? estimateRsqrt(builder, operands.front(), level)
                                 : callSleef(builder, primitive, operands, level));
  }

  if (vectorType == nullptr) return builder.CreateExtractElement(results.front(), uint64_t{0});
  Value* whole = results.size() == 1 ? results.front() : concatenateVectors(builder, results);
  return registerAt(builder, whole, 0, length);
}

}  // namespace

void lowerMathPrimitives(Module& module, Level level) {
  for (Function& function : make_early_inc_range(module)) {
    if (!isMathPrimitive(function)) continue;

    // The vectorizer names its declarations "<primitive>.<lanes>".
    const StringRef primitive = function.getName().split('.').first;
    for (User* user : make_early_inc_range(function.users())) {
      auto& call = cast<CallInst>(*user);
      call.replaceAllUsesWith(lower(call, primitive, level));
      call.eraseFromParent();
    }
  }
}

}  // namespace heddle::compiler
