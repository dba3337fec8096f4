#include "compiler/cpu/target/x86/vector_math.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/Module.h>

#include <bit>

#include "compiler/cpu/target/math_primitives.h"
#include "compiler/support/primitives.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

// The narrowest vector register holds this many floats.
constexpr unsigned kFewestLanes = 4;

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

class X86Math final : public MathLowering {
 public:
  explicit X86Math(Level level) : level_(level) {}

 private:
  // An estimate takes the narrowest form, since on Intel's cores a 512-bit instruction takes an
  // execution port away from the scalar code around it.
  unsigned lanesOfStep(StringRef primitive, unsigned length, unsigned bits) const override {
    const unsigned lanes = registerBytesOf(level_) * 8 / bits;
    return primitive == kRoughRsqrt ? std::clamp(std::bit_ceil(length), kFewestLanes, lanes)
                                    : lanes;
  }

  Value* emitStep(IRBuilder<>& builder, StringRef primitive,
                  ArrayRef<Value*> operands) const override {
    if (primitive == kRoughRsqrt) return estimateRsqrt(builder, operands.front(), level_);
    constexpr std::array kExtensions{"sse4", "avx2", "avx512f"};
    return callSleef(builder, primitive, operands, level_ == Level::Sse42 ? "cinz" : "finz",
                     kExtensions.at(static_cast<unsigned>(level_)));
  }

  Level level_;
};

}  // namespace

void lowerMathPrimitives(Module& module, Level level) {
  X86Math(level).run(module);
}

}  // namespace heddle::compiler
