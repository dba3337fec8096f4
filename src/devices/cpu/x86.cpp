// All that the library knows about x86.

// The C library's header spells bool as C does.
using _Bool = bool;

#include <cpuid.h>
#include <elf.h>
#include <sys/platform/x86.h>

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "devices/cpu/description.h"
#include "devices/cpu/processor.h"
#include "runtime/error.h"
#include "runtime/settings.h"

namespace heddle::cpu {
namespace {

enum class InstructionSet { Sse42, Avx2, Avx512 };

// The names of those levels, for HEDDLE_CPU and for the compiler.
constexpr std::array<std::string_view, 3> kLevelNames{"sse4.2", "avx2", "avx512"};

// Values of the MXCSR register.
constexpr std::uint32_t kDefaultMode = 0x1F80;     // Round to nearest, and trap on nothing.
constexpr std::uint32_t kFlushDenormals = 0x8040;  // Both in inputs and in results.
constexpr std::uint32_t kExceptionFlags = 0x3F;

std::optional<InstructionSet> requestedInstructionSet() {
  const std::string& text = runtime::settings().cpuLevel;
  if (text.empty()) return std::nullopt;

  const std::size_t level = std::ranges::find(kLevelNames, text) - kLevelNames.begin();
  if (level < kLevelNames.size()) return static_cast<InstructionSet>(level);
  runtime::complainOfSetting("HEDDLE_CPU", text, "sse4.2, avx2 or avx512");
  return std::nullopt;
}

// The C library has asked the processor already, which is slow in a virtual machine.
bool hasAll(std::initializer_list<unsigned> features) {
  return std::ranges::all_of(features, x86_cpu_active);
}

// The levels 2, 3 and 4 of the x86-64 ABI.
std::optional<InstructionSet> bestInstructionSet() {
  if (!hasAll({x86_cpu_SSE4_2, x86_cpu_POPCNT})) return std::nullopt;
  if (!hasAll({x86_cpu_AVX2, x86_cpu_FMA, x86_cpu_F16C, x86_cpu_BMI1, x86_cpu_BMI2, x86_cpu_LZCNT,
               x86_cpu_MOVBE})) {
    return InstructionSet::Sse42;
  }
  if (!hasAll({x86_cpu_AVX512F, x86_cpu_AVX512BW, x86_cpu_AVX512CD, x86_cpu_AVX512DQ,
               x86_cpu_AVX512VL})) {
    return InstructionSet::Avx2;
  }
  return InstructionSet::Avx512;
}

struct Extension {
  const char* llvmName;
  unsigned feature;
  // LLVM assumes this level wherever the extension is enabled.
  InstructionSet buildsOn = InstructionSet::Sse42;
};

// The extensions beyond the levels that can make kernels faster.
constexpr std::array kProcessorExtensions{
    Extension{"adx", x86_cpu_ADX},
    Extension{"avx", x86_cpu_AVX},
    Extension{"bmi", x86_cpu_BMI1},
    Extension{"bmi2", x86_cpu_BMI2},
    Extension{"f16c", x86_cpu_F16C},
    Extension{"gfni", x86_cpu_GFNI},
    Extension{"lzcnt", x86_cpu_LZCNT},
    Extension{"movbe", x86_cpu_MOVBE},
    Extension{"prfchw", x86_cpu_PREFETCHW},
    Extension{"sse4a", x86_cpu_SSE4A},
    Extension{"avxvnni", x86_cpu_AVX_VNNI, InstructionSet::Avx2},
    Extension{"avx512bf16", x86_cpu_AVX512_BF16, InstructionSet::Avx512},
    Extension{"avx512bitalg", x86_cpu_AVX512_BITALG, InstructionSet::Avx512},
    Extension{"avx512fp16", x86_cpu_AVX512_FP16, InstructionSet::Avx512},
    Extension{"avx512ifma", x86_cpu_AVX512_IFMA, InstructionSet::Avx512},
    Extension{"avx512vbmi", x86_cpu_AVX512_VBMI, InstructionSet::Avx512},
    Extension{"avx512vbmi2", x86_cpu_AVX512_VBMI2, InstructionSet::Avx512},
    Extension{"avx512vnni", x86_cpu_AVX512_VNNI, InstructionSet::Avx512},
    Extension{"avx512vpopcntdq", x86_cpu_AVX512_VPOPCNTDQ, InstructionSet::Avx512},
};

// The compiler cannot detect these itself. Under Valgrind or an emulator, it runs on the real
// processor and the application does not.
std::string extensionsOf(InstructionSet level) {
  std::string names;
  for (const Extension& extension : kProcessorExtensions) {
    if (level < extension.buildsOn || !x86_cpu_active(extension.feature)) continue;
    names.append(names.empty() ? "" : ",").append(extension.llvmName);
  }
  return names;
}

std::string brandName() {
  constexpr unsigned kFirstLeaf = 0x80000002;
  std::array<unsigned, 13> words{};
  for (unsigned part = 0; part < 3; ++part) {
    unsigned* registers = &words[part * 4];
    __cpuid(kFirstLeaf + part, registers[0], registers[1], registers[2], registers[3]);
  }

  std::string name = reinterpret_cast<const char*>(words.data());
  name.erase(name.find_last_not_of(' ') + 1);
  name.erase(0, name.find_first_not_of(' '));
  return name;
}

// The model and every feature flag, without the fields that differ from core to core.
std::string signature() {
  const unsigned* basic = __x86_get_cpuid_feature_leaf(CPUID_INDEX_1)->cpuid_array;
  std::string text = runtime::format("{:x}.{:x}.{:x}", basic[0], basic[2], basic[3]);
  for (const unsigned leaf : {CPUID_INDEX_7, CPUID_INDEX_7_ECX_1, CPUID_INDEX_80000001}) {
    const cpuid_feature& features = *__x86_get_cpuid_feature_leaf(leaf);
    for (std::size_t index = 0; index < 4; ++index) {
      text +=
          runtime::format(".{:x}/{:x}", features.cpuid_array[index], features.active_array[index]);
    }
  }
  return text;
}

}  // namespace

std::optional<runtime::DeviceDescription> describeProcessor() {
  auto wanted = requestedInstructionSet();
  const auto best = bestInstructionSet();
  if (!best) return std::nullopt;

  if (wanted > best) {
    runtime::printLine("ignoring HEDDLE_CPU: this processor lacks that instruction set");
    wanted.reset();
  }

  const InstructionSet chosen = wanted.value_or(*best);
  const std::string level(kLevelNames[static_cast<std::size_t>(chosen)]);
  return describeCpu(
      brandName(),
      wanted ? runtime::Target{level} : runtime::Target{level, signature(), extensionsOf(chosen)},
      4U << static_cast<unsigned>(chosen));
}

const char* whyProcessorIsUnsupported() {
  return "the processor lacks SSE4.2";
}

void spinPause() {
  __builtin_ia32_pause();
}

// Writing the register is slow, so both functions skip that where they can.
FloatingPointMode::FloatingPointMode(bool flushesDenormals) : saved_(__builtin_ia32_stmxcsr()) {
  const std::uint32_t wanted = kDefaultMode | (flushesDenormals ? kFlushDenormals : 0);
  if ((saved_ & ~kExceptionFlags) != wanted) __builtin_ia32_ldmxcsr(wanted);
}

FloatingPointMode::~FloatingPointMode() {
  if (__builtin_ia32_stmxcsr() != saved_) __builtin_ia32_ldmxcsr(saved_);
}

Relocation classifyRelocation(std::uint32_t type) {
  switch (type) {
    case R_X86_64_RELATIVE: return Relocation::Relative;
    case R_X86_64_JUMP_SLOT:
    case R_X86_64_GLOB_DAT: return Relocation::Import;
    case R_X86_64_64: return Relocation::Absolute;
    default: return Relocation::Other;
  }
}

}  // namespace heddle::cpu
