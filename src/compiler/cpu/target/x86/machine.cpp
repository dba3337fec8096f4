#include "compiler/cpu/target/x86/machine.h"

#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/SubtargetFeature.h>
#include <llvm/TargetParser/X86TargetParser.h>

#include <map>

namespace heddle::compiler {
namespace {

using namespace llvm;

StringRef levelName(Level level) {
  switch (level) {
    case Level::Avx512: return "x86-64-v4";
    case Level::Avx2: return "x86-64-v3";
    default: return "x86-64-v2";
  }
}

// A CPU name implies all its features, so they are disabled first and the allowed ones added back.
std::string featuresOnHost(Level level, StringRef allowed) {
  SubtargetFeatures features;
  for (const auto& feature : sys::getHostCPUFeatures()) {
    features.AddFeature(feature.first(), false);
  }

  SmallVector<StringRef> names{"64bit"};
  X86::getFeaturesForCPU(levelName(level), names);
  allowed.split(names, ',', -1, /*KeepEmpty=*/false);
  for (const StringRef name : names) {
    features.AddFeature(name);
  }
  return features.getString();
}

}  // namespace

std::unique_ptr<TargetMachine> createMachine(Level level, bool forHost, StringRef features) {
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
          ->createTargetMachine(triple, forHost ? sys::getHostCPUName() : levelName(level),
                                forHost ? featuresOnHost(level, features) : "", options,
                                Reloc::PIC_));
}

// A TargetMachine builds its tables on first use, which takes longer than compiling a small kernel.
TargetMachine& sharedMachine(Level level, bool forHost, const std::string& features) {
  static std::map<std::tuple<Level, bool, std::string>, std::unique_ptr<TargetMachine>> machines;
  auto& machine = machines[{level, forHost, features}];
  if (!machine) machine = createMachine(level, forHost, features);
  return *machine;
}

}  // namespace heddle::compiler
