#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

namespace heddle::bench {

// In seconds. All processes share this clock.
inline double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

// Repeats `work`, at least once, until `duration` has passed.
template <typename Work>
double medianSeconds(double duration, const Work& work) {
  std::vector<double> times;
  const double end = now() + duration;
  do {
    const double start = now();
    work();
    times.push_back(now() - start);
  } while (now() < end);
  return median(std::move(times));
}

}  // namespace heddle::bench
