// All that the library knows about x86.
#pragma once

#include <cstdint>

#include "runtime/device.h"

namespace heddle::cpu {

// Nothing if the processor lacks SSE4.2. Honours HEDDLE_CPU.
std::optional<runtime::Hardware> describeProcessor();

// For the body of a loop that waits for another core.
inline void relax() {
  __builtin_ia32_pause();
}

// Gives this thread OpenCL's floating-point mode, and afterwards its own again, flags included.
class FloatingPointMode {
 public:
  explicit FloatingPointMode(bool flushesDenormals) {
    const std::uint32_t wanted = kDefault | (flushesDenormals ? kFlushing : 0);
    if ((saved_ & ~kExceptionFlags) != wanted) __builtin_ia32_ldmxcsr(wanted);
  }

  ~FloatingPointMode() {
    if (__builtin_ia32_stmxcsr() != saved_) __builtin_ia32_ldmxcsr(saved_);
  }

 private:
  static constexpr std::uint32_t kDefault = 0x1F80;  // Round to nearest, no traps.
  static constexpr std::uint32_t kFlushing = 0x8040;
  static constexpr std::uint32_t kExceptionFlags = 0x3F;

  std::uint32_t saved_ = __builtin_ia32_stmxcsr();
};

}  // namespace heddle::cpu
