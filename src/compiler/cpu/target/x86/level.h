#pragma once

#include <cstdint>

namespace heddle::compiler {

// The levels 2, 3 and 4 of the x86-64 ABI.
enum class Level : std::uint8_t { Sse42, Avx2, Avx512 };

constexpr unsigned registerBytesOf(Level level) {
  return 16U << static_cast<unsigned>(level);
}

}  // namespace heddle::compiler
