#pragma once

#include <cstddef>

namespace heddle::cpu {

// This thread's memory for the group that it runs: aligned, of any content, valid until the next
// call. Throws std::bad_alloc.
std::byte* threadScratch(std::size_t size);

}  // namespace heddle::cpu
