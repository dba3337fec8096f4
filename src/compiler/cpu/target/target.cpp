#include "compiler/cpu/target/target.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Support/Threading.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/SubtargetFeature.h>
#include <llvm/TargetParser/X86TargetParser.h>
#include <unistd.h>

#include <map>

namespace heddle::compiler {
namespace {

using namespace llvm;
using protocol::Isa;

StringRef levelName(Isa isa) {
  switch (isa) {
    case Isa::Avx512: return "x86-64-v4";
    case Isa::Avx2: return "x86-64-v3";
    default: return "x86-64-v2";
  }
}

// The name of a CPU stands for all its features, so those are taken away first.
std::string featuresOnHost(Isa isa, StringRef allowed) {
  SubtargetFeatures features;
  for (const auto& feature : sys::getHostCPUFeatures()) {
    features.AddFeature(feature.first(), false);
  }

  SmallVector<StringRef> names{"64bit"};
  X86::getFeaturesForCPU(levelName(isa), names);
  allowed.split(names, ',', -1, /*KeepEmpty=*/false);
  for (const StringRef name : names) {
    features.AddFeature(name);
  }
  return features.getString();
}

std::unique_ptr<TargetMachine> createMachine(Isa isa, bool forHost, StringRef features) {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();

  TargetOptions options;
  options.AllowFPOpFusion = FPOpFusion::Strict;

  const Triple triple("x86_64-unknown-linux-gnu");
  std::string error;
  return std::unique_ptr<TargetMachine>(
      TargetRegistry::lookupTarget(triple, error)
          ->createTargetMachine(triple, forHost ? sys::getHostCPUName() : levelName(isa),
                                forHost ? featuresOnHost(isa, features) : "", options,
                                Reloc::PIC_));
}

// A machine builds its tables on first use, which costs more than a small kernel does.
TargetMachine& sharedMachine(Isa isa, bool forHost, const std::string& features) {
  static std::map<std::tuple<Isa, bool, std::string>, std::unique_ptr<TargetMachine>> machines;
  auto& machine = machines[{isa, forHost, features}];
  if (!machine) machine = createMachine(isa, forHost, features);
  return *machine;
}

}  // namespace

Target::Target(Isa isa, bool forHost, std::string features)
    : isa_(isa),
      forHost_(forHost),
      features_(std::move(features)),
      machine_(sharedMachine(isa, forHost, features_)) {}

std::string Target::ownFeatures() {
  std::string names;
  for (const auto& feature : sys::getHostCPUFeatures()) {
    if (feature.second) names.append(feature.first()).append(",");
  }
  return names;
}

std::unique_ptr<TargetMachine> Target::newMachine() const {
  return createMachine(isa_, forHost_, features_);
}

unsigned Target::registerBytes() const {
  switch (isa_) {
    case Isa::Avx512: return 64;
    case Isa::Avx2: return 32;
    default: return 16;
  }
}

std::uint64_t Target::cacheBytes() {
  // A virtual machine may report none, or all that its host shares among many more cores.
  constexpr long kLeast = 32 << 20;
  constexpr long kMostPerCore = 4 << 20;
  const long share = kMostPerCore * hardware_concurrency().compute_thread_count();
  return std::max(std::min(sysconf(_SC_LEVEL3_CACHE_SIZE), share), kLeast);
}

void Target::drainStreamingStores(Function& function) {
  for (BasicBlock& block : function) {
    if (!isa<ReturnInst>(block.getTerminator())) continue;
    IRBuilder<>(block.getTerminator()).CreateIntrinsic(Intrinsic::x86_sse_sfence, {});
  }
}

// LLVM learns of spills only after it has given away the frame pointer, which aligning them takes.
void Target::alignSpills(Module& module) {
  const auto exceedsStackAlignment = [](const Instruction& instruction) {
    return instruction.getType()->getPrimitiveSizeInBits() > 128;
  };
  for (Function& function : module) {
    if (any_of(instructions(function), exceedsStackAlignment)) function.addFnAttr("stackrealign");
  }
}

// Intel's cores have two or three units that take a cycle. Zen 5 has four that take two.
unsigned Target::operationsInFlight() const {
  if (!isForIntel()) return 8;
  return isa_ == Isa::Avx512 ? 2 : 3;
}

bool Target::hasMaskedAccess(unsigned elementBytes) const {
  return isa_ == Isa::Avx512 || (isa_ == Isa::Avx2 && elementBytes >= 4);
}

void Target::adopt(Module& module) const {
  module.setTargetTriple(machine_.getTargetTriple());
  module.setDataLayout(machine_.createDataLayout());

  for (Function& function : module) {
    function.setCallingConv(CallingConv::C);
    if (!function.isDeclaration()) adopt(function);
    for (Instruction& instruction : instructions(function)) {
      if (auto* call = dyn_cast<CallBase>(&instruction)) call->setCallingConv(CallingConv::C);
    }
  }
}

void Target::adopt(Function& function) const {
  function.removeFnAttr("target-cpu");
  function.removeFnAttr("target-features");
  function.removeFnAttr("frame-pointer");
  function.addFnAttr(Attribute::NoUnwind);

  // Without these, LLVM splits 512-bit vectors in two.
  const std::string bits = std::to_string(registerBytes() * 8);
  function.addFnAttr("prefer-vector-width", bits);
  function.addFnAttr("min-legal-vector-width", bits);
}

}  // namespace heddle::compiler
