// The values of HEDDLE_CPU on the architecture of the tests.
#pragma once

#include <sys/auxv.h>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace heddle::test {

#ifdef __x86_64__

// From the widest down.
inline constexpr std::array kInstructionSets{"avx512", "avx2", "sse4.2"};
inline constexpr auto kInstructionSetsInWords = "sse4.2, avx2 or avx512";

inline bool hasInstructionSet(std::string_view name) {
  return name == "sse4.2" || (name == "avx2" && __builtin_cpu_supports("avx2")) ||
         (name == "avx512" && __builtin_cpu_supports("avx512vl"));
}

// The mode and the flags of the unit that kernels use.
inline std::uint64_t floatingPointState() {
  return __builtin_ia32_stmxcsr();
}

#else

inline constexpr std::array kInstructionSets{"sve", "neon"};
inline constexpr auto kInstructionSetsInWords = "neon or sve";

inline bool hasInstructionSet(std::string_view name) {
  return name == "neon" || (name == "sve" && (getauxval(AT_HWCAP) & HWCAP_SVE) != 0);
}

inline std::uint64_t floatingPointState() {
  return __builtin_arm_rsr64("fpcr") | __builtin_arm_rsr64("fpsr") << 32;
}

#endif

inline const std::string kOnLeastInstructionSet =
    std::string("HEDDLE_CPU=") + kInstructionSets.back();

}  // namespace heddle::test
