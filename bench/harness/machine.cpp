#include "harness/machine.h"

#include <sched.h>

#include <limits>
#include <thread>
#include <vector>

#include "harness/timing.h"

namespace heddle::bench {
namespace {

constexpr int kChains = 12;  // Enough to hide the latency of two FMA units.
constexpr int kSteps = 1 << 20;

// A peak is the best that the machine does, so that a passing disturbance cannot flatter a kernel.
template <typename Work>
double bestSecondsOnAllCores(std::size_t count, const Work& work) {
  double best = std::numeric_limits<double>::infinity();
  for (int run = 0; run < 30; ++run) {
    const double start = now();
    splitOverCores(count, work);
    best = std::min(best, now() - start);
  }
  return best;
}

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
      chain = chain * factor + factor;
    }
  }
  for (const Vector& chain : chains) {
    [[maybe_unused]] const volatile Vector kept = chain;
  }
}

[[gnu::target("avx512f"), clang::min_vector_width(512)]] void multiplyAndAdd16() {
  multiplyAndAdd<16>();
}

[[gnu::target("avx2,fma")]] void multiplyAndAdd8() {
  multiplyAndAdd<8>();
}

double peakFlops(bool avx2Only) {
  const bool avx512 = !avx2Only && __builtin_cpu_supports("avx512f");
  const int lanes = avx512 ? 16 : __builtin_cpu_supports("fma") ? 8 : 4;
  const auto run = lanes == 16  ? multiplyAndAdd16
                   : lanes == 8 ? multiplyAndAdd8
                                : multiplyAndAdd<4>;

  const double seconds =
      bestSecondsOnAllCores(coreCount(), [&](std::size_t, std::size_t) { run(); });
  return 2.0 * lanes * kChains * kSteps * coreCount() / seconds;
}

// On arrays of the size that the streaming kernels use.
double bandwidth() {
  constexpr std::size_t kCount = std::size_t{1} << 23;
  std::vector<float> a(kCount);
  const std::vector<float> b(kCount, 1);
  const std::vector<float> c(kCount, 2);

  const double seconds = bestSecondsOnAllCores(kCount, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      a[i] = b[i] + 3 * c[i];
    }
  });
  return 3 * sizeof(float) * kCount / seconds;
}

}  // namespace

MachinePeaks measurePeaks(bool avx2Only) {
  return {.flopsPerSecond = peakFlops(avx2Only), .bytesPerSecond = bandwidth()};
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
