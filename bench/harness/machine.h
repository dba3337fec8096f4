// What the machine can do without OpenCL.
#pragma once

#include <cstddef>
#include <functional>

namespace heddle::bench {

struct MachinePeaks {
  double flopsPerSecond = 0;
  double bytesPerSecond = 0;
};

MachinePeaks measurePeaks(bool avx2Only);

int coreCount();

// Calls `work(begin, end)` on a thread for each core, with equal parts of [0, count).
void splitOverCores(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work);

}  // namespace heddle::bench
