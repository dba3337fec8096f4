// group-swizzling: reorders the groups of a kernel whose columns of groups read the same memory, as
// a matrix product's do. Row by row, that memory would have left the cache before it is read again.
// So the grid is cut into horizontal strips, and each strip runs from left to right, a few columns
// at a time.
//
//   0 1 2 3   ->   0 1 4 5
//   4 5 6 7        2 3 6 7
#pragma once

#include <cstdint>

namespace heddle::cpu {

// Whether work-items that take this long read enough for their order to matter.
bool mayGainBySwizzling(double nanosecondsPerItem);

// The height of a strip, in rows of groups. A height of 1 is the plain order. The time is infinite
// if it is not known.
std::uint64_t chooseSwizzleHeight(double nanosecondsPerGroup);

// The number of the group that runs at that position of the order. Each plane of the grid is cut
// into strips by itself.
std::uint64_t swizzledGroup(std::uint64_t columns, std::uint64_t rows, std::uint64_t height,
                            std::uint64_t position);

}  // namespace heddle::cpu
