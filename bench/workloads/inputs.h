// Inputs that several workloads need.
#pragma once

#include <cstdint>
#include <vector>

#include "harness/workload.h"

namespace heddle::bench {

// Uniform in [low, high), for low >= 0.
inline int drawInt(Workload& work, int low, int high) {
  return static_cast<int>(work.draw(low, high));
}

// One draw has only 24 bits.
inline Array<std::uint32_t> randomWords(Workload& work, int count) {
  return work.input<std::uint32_t>(count, [&](int) {
    const std::uint32_t high = drawInt(work, 0, 1 << 16);
    return high << 16 | drawInt(work, 0, 1 << 16);
  });
}

template <typename T>
Array<T> upload(Workload& work, const std::vector<T>& values) {
  return work.input<T>(values.size(), [&](std::size_t i) { return values[i]; });
}

}  // namespace heddle::bench
