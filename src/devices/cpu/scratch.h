#pragma once

#include <cstddef>

namespace heddle::cpu {

// A kernel may run a child in the middle of a call, which then needs the next level.
inline constexpr unsigned kScratchLevels = 5;

// This thread's memory for the group that it runs. It is aligned, may hold anything, and is valid
// until the next call for that level. Throws std::bad_alloc.
std::byte* threadScratch(std::size_t size, unsigned level);

}  // namespace heddle::cpu
