// The resource limits of one build. Past a limit it fails, with a log that names the limit.
#pragma once

#include <chrono>
#include <cstddef>

namespace heddle::protocol {

// This limits the size of each source, header or intermediate module.
inline constexpr std::size_t kMaxInputSize = std::size_t{256} << 20;

// This limits the nesting of parentheses, brackets and braces, each kind counted separately.
inline constexpr unsigned kMaxNesting = 4096;

inline constexpr std::size_t kMaxCompilerStack = std::size_t{256} << 20;
inline constexpr std::size_t kMaxCompilerMemory = std::size_t{16} << 30;
inline constexpr std::chrono::minutes kMaxBuildTime{30};

}  // namespace heddle::protocol
