#include "compiler/cpu/target/x86/x86_target.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include "compiler/cpu/target/target.h"
#include "compiler/cpu/target/wide_masks.h"
#include "compiler/cpu/target/x86/emulation.h"
#include "compiler/cpu/target/x86/families.h"
#include "compiler/cpu/target/x86/full_stores.h"
#include "compiler/cpu/target/x86/llvm_faults.h"
#include "compiler/cpu/target/x86/machine.h"
#include "compiler/cpu/target/x86/machine_forms.h"
#include "compiler/cpu/target/x86/ternary_logic.h"
#include "compiler/cpu/target/x86/vector_math.h"
#include "compiler/cpu/target/x86/wide_products.h"

// compiler_runtime.S defines these.
extern "C" const char heddleRuntimeBegin[], heddleRuntimeEnd[];

namespace heddle::compiler {
namespace {

using namespace llvm;

std::optional<Level> levelNamed(const std::string& name) {
  if (name == "sse4.2") return Level::Sse42;
  if (name == "avx2") return Level::Avx2;
  if (name == "avx512") return Level::Avx512;
  return std::nullopt;
}

Capabilities capabilitiesOf(Level level) {
  Capabilities can{.registerBytes = registerBytesOf(level), .registerCount = 16};
  if (level >= Level::Avx2) {
    can.hasFma = true;
    can.minMaskedBytes = 4;
    can.minGatherBytes = 4;
    can.permuteRegisters = 1;
  }
  if (level >= Level::Avx512) {
    can.registerCount = 32;
    can.hasMaskRegisters = true;
    can.convertsLongs = true;
    can.minMaskedBytes = 1;
    can.minScatterBytes = 4;
    can.permuteRegisters = 2;
  }
  return can;
}

// Realigns the stack so that spilled vectors do not straddle cache lines, at the cost of one
// general register. LLVM cannot decide this itself: realignment needs the frame pointer, which is
// already allocated by the time spills are known.
void alignSpills(Module& module) {
  const auto exceedsStackAlignment = [](const Instruction& instruction) {
    return instruction.getType()->getPrimitiveSizeInBits() > 128;
  };
  for (Function& function : module) {
    if (any_of(instructions(function), exceedsStackAlignment)) function.addFnAttr("stackrealign");
  }
}

bool isOnIntel() {
#ifdef __x86_64__
  return __builtin_cpu_is("intel");
#else
  return false;
#endif
}

class X86Target final : public Target {
 public:
  X86Target(Level level, bool forHost, std::string features)
      : Target(capabilitiesOf(level), forHost && isOnIntel() ? intelTuning(level) : usualTuning()),
        level_(level),
        forHost_(forHost),
        features_(std::move(features)) {}

  TargetMachine& machine() const override { return sharedMachine(level_, forHost_, features_); }

  std::unique_ptr<TargetMachine> newMachine() const override {
    return createMachine(level_, forHost_, features_);
  }

  Value* permuteWords(IRBuilderBase& builder, ArrayRef<Value*> registers,
                      Value* indices) const override {
    if (registers.size() == 2) {
      return builder.CreateIntrinsic(Intrinsic::x86_avx512_vpermi2var_d_512,
                                     {registers.front(), indices, registers.back()});
    }
    const Intrinsic::ID permute =
        level_ == Level::Avx512 ? Intrinsic::x86_avx512_permvar_si_512 : Intrinsic::x86_avx2_permd;
    return builder.CreateIntrinsic(permute, {registers.front(), indices});
  }

  void drainStreamingStores(Function& function) const override {
    for (BasicBlock& block : function) {
      if (!isa<ReturnInst>(block.getTerminator())) continue;
      IRBuilder<>(block.getTerminator()).CreateIntrinsic(Intrinsic::x86_sse_sfence, {});
    }
  }

  void optimizeEarly(Function& function, Optimizations& optimizations) const override {
    optimizations.run("wide-products", [&] { return splitWideProducts(function); });
  }

  void optimizeLate(Function& function, Optimizations& optimizations) const override {
    optimizations.run("machine-forms", [&] { return restoreMachineForms(function, level_); });
    if (level_ == Level::Avx2)
      optimizations.run("full-stores", [&] { return versionMaskedStores(function); });
    if (level_ == Level::Avx512) {
      optimizations.run("ternary-logic", [&] { return fuseBitwiseLogic(function); });
    } else {
      optimizations.run("wide-masks", [&] { return widenMasks(function, registerBytes()); });
    }
  }

  std::unique_ptr<Target> widest() const override {
    return std::make_unique<X86Target>(Level::Avx512, false, "");
  }

  void emulate(Module& module) const override { emulateAvx512(module); }

  void finish(Module& module) const override {
    lowerMathPrimitives(module, level_);
    alignSpills(module);
    for (Function& function : module) {
      avoidLlvmFaults(function, level_);
    }
  }

  StringRef runtimeLibrary() const override {
    return {heddleRuntimeBegin, static_cast<std::size_t>(heddleRuntimeEnd - heddleRuntimeBegin)};
  }

 private:
  // Without these attributes, LLVM splits 512-bit vectors in two.
  void addAttributes(Function& function) const override {
    const std::string bits = std::to_string(registerBytes() * 8);
    function.addFnAttr("prefer-vector-width", bits);
    function.addFnAttr("min-legal-vector-width", bits);
  }

  Level level_;
  bool forHost_;
  std::string features_;
};

}  // namespace

std::unique_ptr<Target> makeX86Target(const protocol::RequestT& request) {
  const std::optional<Level> level = levelNamed(request.isa);
  return level ? std::make_unique<X86Target>(*level, request.for_host, request.host_features)
               : nullptr;
}

}  // namespace heddle::compiler
