// SVE code is for one width of the registers, since the vectorizer knows each lane.
#include "compiler/cpu/target/aarch64/aarch64_target.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/SubtargetFeature.h>

#include <map>

#include "compiler/cpu/target/aarch64/instructions.h"
#include "compiler/cpu/target/aarch64/neoverse.h"
#include "compiler/cpu/target/aarch64/sve_faults.h"
#include "compiler/cpu/target/math_primitives.h"
#include "compiler/cpu/target/wide_masks.h"
#include "compiler/support/primitives.h"
#include "compiler/support/signed_zeros.h"

namespace heddle::compiler {
namespace {

using namespace llvm;
using aarch64::kNeonBits;

struct Processor {
  // This is 0 without SVE.
  unsigned sveBits = 0;
  // LLVM's names, with commas between.
  std::string features;
  bool isHost = false;

  unsigned registerBytes() const { return std::max(sveBits, kNeonBits) / 8; }
  bool has(StringRef feature) const { return is_contained(split(features, ','), feature); }
};

Capabilities capabilitiesOf(const Processor& processor) {
  Capabilities can{.registerBytes = processor.registerBytes(),
                   .registerCount = 32,
                   .hasFma = true,
                   .hasDotProduct = processor.sveBits > kNeonBits || processor.has("dotprod"),
                   .ordersWeakly = true,
                   .convertsLongs = true,
                   .permuteRegisters = 4};
  if (processor.sveBits != 0) can.minMaskedBytes = 4;
  // LLVM has the rest of SVE only for vectors that NEON cannot hold.
  if (processor.sveBits > kNeonBits) {
    can.minMaskedBytes = 1;
    can.minGatherBytes = can.minScatterBytes = 4;
    can.permuteRegisters = 1;
  }
  return can;
}

// The stages know only vectors of fixed length, so SVE's permute is a call until the last one.
constexpr StringLiteral kPermute = "heddle.permute";

void lowerPermutes(Module& module) {
  Function* permute = module.getFunction(kPermute);
  if (permute == nullptr) return;
  for (User* user : make_early_inc_range(permute->users())) {
    auto* call = cast<CallInst>(user);
    IRBuilder<> builder(call);
    call->replaceAllUsesWith(
        aarch64::permuteWords(builder, call->getArgOperand(0), call->getArgOperand(1)));
    call->eraseFromParent();
  }
}

class Aarch64Math final : public MathLowering {
 public:
  explicit Aarch64Math(unsigned registerBits) : registerBits_(registerBits) {}

 private:
  // Not every build of SLEEF has functions for SVE.
  unsigned lanesOfStep(StringRef primitive, unsigned /*length*/, unsigned bits) const override {
    return (primitive.starts_with(kSleefPrefix) ? kNeonBits : registerBits_) / bits;
  }

  Value* emitStep(IRBuilder<>& builder, StringRef primitive,
                  ArrayRef<Value*> operands) const override {
    if (primitive == kRoughRsqrt) return aarch64::estimateRsqrt(builder, operands[0]);
    if (primitive.starts_with(kDotPrefix))
      return aarch64::dotBytes(builder, operands[0], operands[1], primitive.ends_with("_ss"));
    return callSleef(builder, primitive, operands, "finz", "advsimd");
  }

  unsigned registerBits_;
};

class Aarch64Target final : public Target {
 public:
  explicit Aarch64Target(Processor processor)
      : Target(capabilitiesOf(processor), neoverseTuning(processor.registerBytes())),
        processor_(std::move(processor)) {}

  // A TargetMachine builds its tables on first use, which takes longer than compiling a small
  // kernel.
  TargetMachine& machine() const override {
    static std::map<std::string, std::unique_ptr<TargetMachine>> machines;
    auto& machine = machines[processor_.features];
    if (!machine) machine = newMachine();
    return *machine;
  }

  std::unique_ptr<TargetMachine> newMachine() const override {
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64Target();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64AsmPrinter();
    LLVMInitializeAArch64AsmParser();

    SubtargetFeatures features;
    for (const StringRef name : split(processor_.features, ',')) {
      features.AddFeature(name);
    }
    TargetOptions options;
    options.AllowFPOpFusion = FPOpFusion::Strict;
    const Triple triple("aarch64-unknown-linux-gnu");
    std::string error;
    return std::unique_ptr<TargetMachine>(
        TargetRegistry::lookupTarget(triple, error)
            ->createTargetMachine(triple, "generic", features.getString(), options, Reloc::PIC_));
  }

  Value* permuteWords(IRBuilderBase& builder, ArrayRef<Value*> registers,
                      Value* indices) const override {
    if (registerBytes() * 8 == kNeonBits) return aarch64::permuteWords(builder, registers, indices);
    Type* type = indices->getType();
    CallInst* call = builder.CreateCall(
        builder.GetInsertBlock()->getModule()->getOrInsertFunction(kPermute, type, type, type),
        {registers.front(), indices});
    call->setDoesNotAccessMemory();
    call->setDoesNotThrow();
    call->addFnAttr(Attribute::WillReturn);
    return call;
  }

  // Ordinary barriers order the non-temporal stores too.
  void drainStreamingStores(Function& /*function*/) const override {}

  void optimizeEarly(Function& /*function*/, Optimizations& /*optimizations*/) const override {}

  // Even with SVE, LLVM keeps a mask of fixed length in a vector register.
  void optimizeLate(Function& function, Optimizations& optimizations) const override {
    optimizations.run("wide-masks", [&] { return widenMasks(function, registerBytes()); });
  }

  // Every function needs the width of the registers, also those that were made after `adopt`.
  void finish(Module& module) const override {
    lowerPermutes(module);
    Aarch64Math(registerBytes() * 8).run(module);
    for (Function& function : module) {
      if (function.isDeclaration()) continue;
      addAttributes(function);
      keepSignsOfZeros(function);
      if (processor_.sveBits > kNeonBits) aarch64::avoidSveFaults(function);
    }
  }

 private:
  void addAttributes(Function& function) const override {
    if (const unsigned scale = processor_.sveBits / kNeonBits; scale != 0)
      function.addFnAttr(Attribute::getWithVScaleRangeArgs(function.getContext(), scale, scale));
    if (processor_.isHost && Triple(sys::getProcessTriple()).isAArch64()) {
      static const StringRef host = sys::getHostCPUName();
      function.addFnAttr("tune-cpu", host);
    }
  }

  Processor processor_;
};

}  // namespace

std::unique_ptr<Target> makeAarch64Target(const protocol::RequestT& request) {
  Processor processor{.features = "neon", .isHost = request.for_host};
  if (is_contained({"sve128", "sve256", "sve512"}, request.isa)) {
    processor.sveBits = std::stoi(request.isa.substr(3));
    // SVE came with this version of the architecture.
    processor.features = "v8.2a,sve";
  } else if (request.isa != "neon") {
    return nullptr;
  }
  if (request.for_host) processor.features += "," + request.host_features;
  return std::make_unique<Aarch64Target>(std::move(processor));
}

}  // namespace heddle::compiler
