#include "harness/machine.h"

#include <sched.h>

#include <atomic>
#include <limits>
#include <thread>
#include <vector>

#include "harness/timing.h"

namespace heddle::bench {
namespace {

constexpr int kChains = 12;  // Enough to hide the latency of two FMA units.
constexpr int kSteps = 1 << 20;

template <int Lanes>
[[gnu::always_inline]] inline void multiplyAndAdd() {
  using Vector [[gnu::vector_size(Lanes * sizeof(float))]] = float;
  volatile float opaque = 0.5F;
  const Vector factor = Vector{} + opaque;

  Vector chains[kChains];
  for (Vector& chain : chains) {
    chain = Vector{} + opaque;
  }
  for (int step = 0; step < kSteps; ++step) {
#pragma unroll
    for (Vector& chain : chains) {
#pragma clang fp contract(on)
      chain = chain * factor + factor;
    }
  }
  for (const Vector& chain : chains) {
    [[maybe_unused]] const volatile Vector kept = chain;
  }
}

struct Peak {
  int lanes;
  void (*run)();
};

#ifdef __x86_64__
[[gnu::target("avx512f"), clang::min_vector_width(512)]] void multiplyAndAdd16() {
  multiplyAndAdd<16>();
}

[[gnu::target("avx2,fma")]] void multiplyAndAdd8() {
  multiplyAndAdd<8>();
}

Peak widestPeak(bool avx2Only) {
  if (!avx2Only && __builtin_cpu_supports("avx512f")) return {16, multiplyAndAdd16};
  return __builtin_cpu_supports("fma") ? Peak{8, multiplyAndAdd8} : Peak{4, multiplyAndAdd<4>};
}

[[gnu::target_clones("avx512f", "avx2", "default")]]
#else
// On most Arm cores, SVE has no more throughput than NEON.
Peak widestPeak(bool /*avx2Only*/) {
  return {4, multiplyAndAdd<4>};
}
#endif
void triad(float* a, const float* b, const float* c, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    a[i] = b[i] + 3 * c[i];
  }
}

}  // namespace

double peakFlopsPerSecond(bool avx2Only) {
  const auto [lanes, run] = widestPeak(avx2Only);
  double best = std::numeric_limits<double>::infinity();
  for (int attempt = 0; attempt < 30; ++attempt) {
    const double start = now();
    splitOverCores(coreCount(), [&](std::size_t, std::size_t) { run(); });
    best = std::min(best, now() - start);
  }
  return 2.0 * lanes * kChains * kSteps * coreCount() / best;
}

// As under OpenMP, the threads stay, and wait for each other without sleeping.
double PlainLoop::bytesPerSecond(double duration) {
  const int cores = coreCount();
  std::vector<double> times;
  double start = now();
  const double end = start + duration;
  std::atomic<int> arrivals;
  std::atomic<int> finishedRuns;

  splitOverCores(kCount, [&](std::size_t first, std::size_t last) {
    for (int run = 0; run == 0 || start < end; ++run) {
      triad(&a_[first], &b_[first], &c_[first], last - first);
      if (++arrivals % cores == 0) {
        times.push_back(now() - start);
        start = now();
        ++finishedRuns;
      }
      while (finishedRuns == run)
        std::this_thread::yield();
    }
  });
  return 3 * sizeof(float) * kCount / median(times);
}

int coreCount() {
  cpu_set_t cores;
  sched_getaffinity(0, sizeof(cores), &cores);
  return CPU_COUNT(&cores);
}

void splitOverCores(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work) {
  const std::size_t parts = coreCount();
  std::vector<std::jthread> threads;
  for (std::size_t part = 1; part < parts; ++part) {
    threads.emplace_back(work, count * part / parts, count * (part + 1) / parts);
  }
  work(0, count / parts);
}

}  // namespace heddle::bench
