// group-swizzling: the order of groups for a kernel whose columns of groups read the same memory,
// as a matrix product's do. Row by row, that memory would have left the cache before it is read
// again.
#pragma once

#include <cstdint>

namespace heddle::cpu {

// Whether work-items that take this long read enough for their order to matter.
bool mayGainBySwizzling(double nanosecondsPerItem);

// In rows of groups. A height of 1 is the plain order. The time is infinite if it is not known.
std::uint64_t chooseSwizzleHeight(double nanosecondsPerGroup);

// The group that runs at `turn`. Each plane is cut into bands, and a band runs from left to right.
std::uint64_t swizzledGroup(std::uint64_t columns, std::uint64_t rows, std::uint64_t height,
                            std::uint64_t position);

}  // namespace heddle::cpu
