// What the machine can do without OpenCL.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace heddle::bench {

// The best of many runs, so that a passing disturbance cannot flatter a kernel.
double peakFlopsPerSecond(bool avx2Only);

// A streaming loop on all cores, over arrays of the size that the streaming kernels use.
class PlainLoop {
 public:
  // The median of the runs that fit into `duration`.
  double bytesPerSecond(double duration);

 private:
  static constexpr std::size_t kCount = std::size_t{1} << 23;
  std::vector<float> a_ = std::vector<float>(kCount);
  std::vector<float> b_ = std::vector<float>(kCount, 1);
  std::vector<float> c_ = std::vector<float>(kCount, 2);
};

int coreCount();

// Calls `work(begin, end)` on a thread for each core, with equal parts of [0, count).
void splitOverCores(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work);

}  // namespace heddle::bench
