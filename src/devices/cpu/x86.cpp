// All that the library knows about x86.

#include <cpuid.h>
#include <elf.h>

#include <array>
#include <string>
#include <string_view>

#include "devices/cpu/description.h"
#include "devices/cpu/processor.h"
#include "runtime/error.h"

namespace heddle::cpu {
namespace {

enum class InstructionSet { Sse42, Avx2, Avx512 };

// The names of those levels, for HEDDLE_CPU and for the compiler.
constexpr std::array<std::string_view, 3> kLevelNames{"sse4.2", "avx2", "avx512"};

// Values of the MXCSR register.
constexpr std::uint32_t kDefaultMode = 0x1F80;     // Round to nearest, and trap on nothing.
constexpr std::uint32_t kFlushDenormals = 0x8040;  // Both in inputs and in results.
constexpr std::uint32_t kExceptionFlags = 0x3F;

// The words of CPUID's answers that hold the model and the features.
enum Word : std::uint8_t {
  kModel,
  kBasicC,
  kBasicD,
  kSevenB,
  kSevenC,
  kSevenD,
  kSevenOneA,
  kExtendedC,
  kWordCount
};

struct Feature {
  Word word;
  unsigned bit;
};

// Each question is slow in a virtual machine, so they are asked once.
class Processor {
 public:
  Processor() {
    unsigned unused = 0;
    unsigned subleaves = 0;
    __cpuid(1, words_[kModel], unused, words_[kBasicC], words_[kBasicD]);
    __get_cpuid_count(7, 0, &subleaves, &words_[kSevenB], &words_[kSevenC], &words_[kSevenD]);
    if (subleaves != 0) __cpuid_count(7, 1, words_[kSevenOneA], unused, unused, unused);
    __cpuid(0x80000001, unused, unused, words_[kExtendedC], unused);
    if (has({kBasicC, bit_OSXSAVE})) asm("xgetbv" : "=a"(savedState_), "=d"(unused) : "c"(0));
    if (!saves(kAvxState)) words_[kBasicC] &= ~(bit_AVX | bit_F16C);
  }

  bool has(Feature feature) const { return (words_[feature.word] & feature.bit) == feature.bit; }

  // The levels 2, 3 and 4 of the x86-64 ABI.
  std::optional<InstructionSet> bestInstructionSet() const {
    if (!has({kBasicC, bit_SSE4_2 | bit_POPCNT})) return std::nullopt;
    if (!has({kBasicC, bit_AVX | bit_FMA | bit_F16C | bit_MOVBE}) ||
        !has({kSevenB, bit_AVX2 | bit_BMI | bit_BMI2}) || !has({kExtendedC, bit_LZCNT}))
      return InstructionSet::Sse42;
    const bool hasAvx512 =
        saves(kAvx512State) &&
        has({kSevenB, bit_AVX512F | bit_AVX512BW | bit_AVX512CD | bit_AVX512DQ | bit_AVX512VL});
    return hasAvx512 ? InstructionSet::Avx512 : InstructionSet::Avx2;
  }

  std::string signature() const {
    std::string text = runtime::format("{:x}", savedState_);
    for (const unsigned word : words_) {
      text += runtime::format(".{:x}", word);
    }
    return text;
  }

 private:
  static constexpr unsigned kAvxState = 0x06;
  static constexpr unsigned kAvx512State = 0xE0;

  // Whether the operating system keeps those registers for each thread.
  bool saves(unsigned state) const { return (savedState_ & state) == state; }

  std::array<unsigned, kWordCount> words_{};
  unsigned savedState_ = 0;
};

struct Extension {
  const char* llvmName;
  Feature feature;
  // LLVM assumes this level wherever the extension is enabled.
  InstructionSet buildsOn = InstructionSet::Sse42;
};

// The extensions beyond the levels that can make kernels faster.
constexpr std::array kProcessorExtensions{
    Extension{"adx", {kSevenB, bit_ADX}},
    Extension{"avx", {kBasicC, bit_AVX}},
    Extension{"bmi", {kSevenB, bit_BMI}},
    Extension{"bmi2", {kSevenB, bit_BMI2}},
    Extension{"f16c", {kBasicC, bit_F16C}},
    Extension{"gfni", {kSevenC, bit_GFNI}},
    Extension{"lzcnt", {kExtendedC, bit_LZCNT}},
    Extension{"movbe", {kBasicC, bit_MOVBE}},
    Extension{"prfchw", {kExtendedC, bit_PRFCHW}},
    Extension{"sse4a", {kExtendedC, bit_SSE4a}},
    Extension{"avxvnni", {kSevenOneA, bit_AVXVNNI}, InstructionSet::Avx2},
    Extension{"avx512bf16", {kSevenOneA, bit_AVX512BF16}, InstructionSet::Avx512},
    Extension{"avx512bitalg", {kSevenC, bit_AVX512BITALG}, InstructionSet::Avx512},
    Extension{"avx512fp16", {kSevenD, bit_AVX512FP16}, InstructionSet::Avx512},
    Extension{"avx512ifma", {kSevenB, bit_AVX512IFMA}, InstructionSet::Avx512},
    Extension{"avx512vbmi", {kSevenC, bit_AVX512VBMI}, InstructionSet::Avx512},
    Extension{"avx512vbmi2", {kSevenC, bit_AVX512VBMI2}, InstructionSet::Avx512},
    Extension{"avx512vnni", {kSevenC, bit_AVX512VNNI}, InstructionSet::Avx512},
    Extension{"avx512vpopcntdq", {kSevenC, bit_AVX512VPOPCNTDQ}, InstructionSet::Avx512},
};

// The compiler cannot detect these itself. Under Valgrind or an emulator, it runs on the real
// processor and the application does not.
std::string extensionsOf(const Processor& processor, InstructionSet level) {
  std::string names;
  for (const Extension& extension : kProcessorExtensions) {
    if (level < extension.buildsOn || !processor.has(extension.feature)) continue;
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

}  // namespace

std::optional<runtime::DeviceDescription> describeProcessor() {
  const Processor processor;
  const auto best = processor.bestInstructionSet();
  if (!best) return std::nullopt;

  const auto wanted = requestedLevel(kLevelNames, static_cast<std::size_t>(*best));
  const std::size_t chosen = wanted.value_or(static_cast<std::size_t>(*best));
  const std::string level(kLevelNames[chosen]);
  return describeCpu(
      brandName(),
      wanted ? runtime::Target{level}
             : runtime::Target{level, processor.signature(), extensionsOf(processor, *best)},
      4U << chosen);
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
