#pragma once

#include <cstdint>

namespace heddle::compiler {

// The microarchitecture levels x86-64-v2, v3 and v4.
enum class Level : std::uint8_t { Sse42, Avx2, Avx512 };

constexpr unsigned registerBytesOf(Level level) {
  return 16U << static_cast<unsigned>(level);
}

}  // namespace heddle::compiler
