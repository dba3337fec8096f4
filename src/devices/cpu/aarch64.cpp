// All that the library knows about AArch64.

#include <asm/hwcap.h>
#include <elf.h>

#include <array>
#include <string>
#include <string_view>

#include "devices/cpu/description.h"
#include "devices/cpu/processor.h"
#include "os/machine.h"
#include "runtime/error.h"

namespace heddle::cpu {
namespace {

// The names of the levels, for HEDDLE_CPU.
constexpr std::array<std::string_view, 2> kLevelNames{"neon", "sve"};

// FPCR's other bits are 0: round to nearest, keep NaNs, and trap on nothing.
constexpr std::uint64_t kFlushDenormals = 1 << 24;

// The extensions that can make kernels faster, by LLVM's names.
constexpr std::array<std::pair<const char*, std::uint64_t>, 6> kProcessorExtensions{{
    {"dotprod", HWCAP_ASIMDDP},
    {"fullfp16", HWCAP_FPHP | HWCAP_ASIMDHP},
    {"lse", HWCAP_ATOMICS},
    {"rcpc", HWCAP_LRCPC},
    {"rdm", HWCAP_ASIMDRDM},
    {"sha3", HWCAP_SHA3 | HWCAP_SHA2},
}};
// Older systems' headers lack HWCAP2_SVE2.
constexpr std::uint64_t kSve2 = 1 << 1;

// The processor has no name of its own, only the numbers of its maker and its core.
constexpr std::array<std::pair<std::uint32_t, const char*>, 11> kCoreNames{{
    {0x4100D080, "Arm Cortex-A72"},
    {0x4100D0B0, "Arm Cortex-A76"},
    {0x4100D0C0, "Arm Neoverse N1"},
    {0x4100D400, "Arm Neoverse V1"},
    {0x4100D490, "Arm Neoverse N2"},
    {0x4100D4F0, "Arm Neoverse V2"},
    {0x4100D840, "Arm Neoverse V3"},
    {0x4100D8E0, "Arm Neoverse N3"},
    {0x46000010, "Fujitsu A64FX"},
    {0x6D00D490, "Microsoft Cobalt 100"},
    {0xC000AC30, "AmpereOne"},
}};

bool has(std::uint64_t capabilities) {
  return (os::processorCapabilities()[0] & capabilities) == capabilities;
}

// Returns 0 without SVE, and for a width that the compiler does not take.
unsigned sveBits() {
  if (!has(HWCAP_SVE)) return 0;
  std::uint64_t bytes = 0;
  asm volatile(".arch_extension sve; cntb %0" : "=r"(bytes));
  return bytes == 16 || bytes == 32 || bytes == 64 ? bytes * 8 : 0;
}

std::string extensions(bool usesSve) {
  std::string names = usesSve && (os::processorCapabilities()[1] & kSve2) != 0 ? "sve2" : "";
  for (const auto& [name, capabilities] : kProcessorExtensions) {
    if (has(capabilities)) names.append(names.empty() ? "" : ",").append(name);
  }
  return names;
}

std::string coreName() {
  constexpr std::uint32_t kMakerAndCore = 0xFF00FFF0;
  const std::uint64_t identity = has(HWCAP_CPUID) ? __builtin_arm_rsr64("midr_el1") : 0;
  for (const auto& [number, name] : kCoreNames) {
    if ((identity & kMakerAndCore) == number) return name;
  }
  return "AArch64 processor";
}

}  // namespace

std::optional<runtime::DeviceDescription> describeProcessor() {
  if (!has(HWCAP_FP | HWCAP_ASIMD)) return std::nullopt;

  const std::size_t best = sveBits() != 0 ? 1 : 0;
  const auto wanted = requestedLevel(kLevelNames, best);
  const bool usesSve = wanted.value_or(best) != 0;
  const std::string level = usesSve ? "sve" + std::to_string(sveBits()) : "neon";
  const std::string features = extensions(usesSve);
  return describeCpu(
      coreName(),
      wanted ? runtime::Target{level} : runtime::Target{level, "with " + features, features},
      usesSve ? sveBits() / 32 : 4);
}

const char* whyProcessorIsUnsupported() {
  return "the processor lacks NEON";
}

// `yield` takes no time on most cores.
void spinPause() {
  __builtin_arm_isb(15);
}

// The control register goes in the low half, and the flags in the high one. Writing either is slow.
FloatingPointMode::FloatingPointMode(bool flushesDenormals)
    : saved_(__builtin_arm_rsr64("fpcr") | __builtin_arm_rsr64("fpsr") << 32) {
  const std::uint64_t wanted = flushesDenormals ? kFlushDenormals : 0;
  if ((saved_ & UINT32_MAX) != wanted) __builtin_arm_wsr64("fpcr", wanted);
}

FloatingPointMode::~FloatingPointMode() {
  if (__builtin_arm_rsr64("fpcr") != (saved_ & UINT32_MAX))
    __builtin_arm_wsr64("fpcr", saved_ & UINT32_MAX);
  if (__builtin_arm_rsr64("fpsr") != saved_ >> 32) __builtin_arm_wsr64("fpsr", saved_ >> 32);
}

Relocation classifyRelocation(std::uint32_t type) {
  switch (type) {
    case R_AARCH64_RELATIVE: return Relocation::Relative;
    case R_AARCH64_JUMP_SLOT:
    case R_AARCH64_GLOB_DAT: return Relocation::Import;
    case R_AARCH64_ABS64: return Relocation::Absolute;
    default: return Relocation::Other;
  }
}

}  // namespace heddle::cpu
