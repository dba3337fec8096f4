// Kernels that are bound by arithmetic: math functions, divergent loops and hashing.
#include <array>
#include <bit>
#include <cmath>
#include <numbers>

#include "harness/workload.h"

namespace heddle::bench {
namespace {

const Benchmark kNbody("nbody", [](Workload& work) {
  constexpr int kGroup = 256;
  constexpr float kSoftening = 0.01F;
  const int n = work.size(2048, 512);
  const auto bodies = work.input<float>(
      4 * n, [&](int i) { return i % 4 == 3 ? work.draw(1, 2) / n : work.draw(-1, 1); });
  const auto accelerations = work.output<float>(4 * n);

  work.launch("accelerate", {n}, {kGroup}, bodies, accelerations,
              LocalMemory{kGroup * sizeof(float[4])}, n, kSoftening);
  work.expect(accelerations, 2e-5, [&](int i) {
    const int axis = i % 4;
    if (axis == 3) return 0.0;
    return sumOf(n, [&](int other) {
      const auto d = [&](int along) {
        return bodies[4 * other + along] - bodies[i - axis + along];
      };
      const double squared = d(0) * d(0) + d(1) * d(1) + d(2) * d(2) + kSoftening;
      return d(axis) * bodies[4 * other + 3] / (squared * std::sqrt(squared));
    });
  });
  work.flops = 20.0 * n * n;
});

const Benchmark kMandelbrot("mandelbrot", [](Workload& work) {
  constexpr int kLimit = 256;
  const int side = work.size(768, 64);
  const float step = 2.5F / side;
  const auto counts = work.output<int>(side * side);

  work.launch("mandelbrot", {side, side}, {16, 16}, counts, side, step, kLimit);
  work.expect(counts, 0, [&](int i) {
    const int row = i / side;
    const float re = i % side * step - 2;
    const float im = row * step - 1.25F;
    float x = 0;
    float y = 0;
    int count = 0;
    for (; x * x + y * y <= 4 && count < kLimit; ++count) {
      const float next = x * x - y * y + re;
      y = 2 * x * y + im;
      x = next;
    }
    return count;
  });
});

const Benchmark kCollatz("collatz", [](Workload& work) {
  const int n = work.size(1 << 18, 1 << 11);
  const auto lengths = work.output<int>(n);

  work.launch("collatz", {n}, {64}, lengths);
  work.expect(lengths, 0, [](int i) {
    int steps = 0;
    for (std::uint64_t value = i + 1; value != 1; ++steps) {
      value = value % 2 == 0 ? value / 2 : 3 * value + 1;
    }
    return steps;
  });
});

const Benchmark kBlackScholes("black_scholes", [](Workload& work) {
  constexpr float kRate = 0.02F;
  constexpr float kVolatility = 0.3F;
  const int n = work.size(2'000'000, 5'000);
  const auto spot = work.random<float>(n, 5, 30);
  const auto strike = work.random<float>(n, 1, 100);
  const auto years = work.random<float>(n, 0.25, 10);
  const auto call = work.output<float>(n);
  const auto put = work.output<float>(n);

  work.launch("price", {roundUp(n, 128)}, {128}, spot, strike, years, call, put, kRate, kVolatility,
              n);
  const auto price = [&](int i, double sign) {
    const auto normal = [&](double d) { return std::erfc(-sign * d / std::numbers::sqrt2) / 2; };
    const double spread = kVolatility * std::sqrt(years[i]);
    const double d1 = (std::log(spot[i] / strike[i]) + kRate * years[i]) / spread + spread / 2;
    return sign *
           (spot[i] * normal(d1) - strike[i] * std::exp(-kRate * years[i]) * normal(d1 - spread));
  };
  work.expect(call, 1e-4, [&](int i) { return price(i, 1); });
  work.expect(put, 1e-4, [&](int i) { return price(i, -1); });
});

const Benchmark kHaversine("haversine_double", [](Workload& work) {
  constexpr double kLatitude = 48.2;
  constexpr double kLongitude = 16.4;
  constexpr double kDegree = std::numbers::pi / 180;
  const int n = work.size(1 << 20, 1 << 12);
  const auto latitudes = work.random<double>(n, -90, 90);
  const auto longitudes = work.random<double>(n, -180, 180);
  const auto kilometres = work.output<double>(n);

  work.launch("haversine", {n}, {256}, latitudes, longitudes, kilometres, kLatitude, kLongitude);
  work.expect(kilometres, 1e-11, [&](int i) {
    const double north = std::sin((latitudes[i] - kLatitude) * kDegree / 2);
    const double east = std::sin((longitudes[i] - kLongitude) * kDegree / 2);
    const double parallels = std::cos(latitudes[i] * kDegree) * std::cos(kLatitude * kDegree);
    return 2 * 6371 * std::asin(std::sqrt(north * north + parallels * east * east));
  });
});

// The fractions of the cube roots of 64 primes, then those of the square roots of 8.
Array<std::uint32_t> sha256Constants(Workload& work) {
  std::vector<int> primes;
  for (int number = 2; primes.size() < 64; ++number) {
    if (std::ranges::none_of(primes, [&](int prime) { return number % prime == 0; })) {
      primes.push_back(number);
    }
  }
  return work.input<std::uint32_t>(72, [&](int i) {
    const double root = i < 64 ? std::cbrt(primes[i]) : std::sqrt(primes[i - 64]);
    return (root - std::floor(root)) * 0x1p32;
  });
}

std::array<std::uint32_t, 8> sha256Rounds(const std::uint32_t* block,
                                          const std::uint32_t* constants) {
  using std::rotr;
  std::array<std::uint32_t, 64> w{};
  std::copy_n(block, 16, w.begin());
  for (int i = 16; i < 64; ++i) {
    w[i] = w[i - 16] + (rotr(w[i - 15], 7) ^ rotr(w[i - 15], 18) ^ w[i - 15] >> 3) + w[i - 7] +
           (rotr(w[i - 2], 17) ^ rotr(w[i - 2], 19) ^ w[i - 2] >> 10);
  }

  std::array<std::uint32_t, 8> state{};
  std::copy_n(constants + 64, 8, state.begin());
  for (int i = 0; i < 64; ++i) {
    const auto [a, b, c, d, e, f, g, h] = state;
    const std::uint32_t t1 =
        h + (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)) + ((e & f) ^ (~e & g)) + constants[i] + w[i];
    const std::uint32_t t2 =
        (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    state = {t1 + t2, a, b, c, d + t1, e, f, g};
  }
  return state;
}

const Benchmark kSha256("sha256", [](Workload& work) {
  const int n = work.size(1 << 16, 1 << 9);
  const auto blocks = work.random<std::uint32_t>(16 * n, 0, 4e9);
  const auto digests = work.output<std::uint32_t>(8 * n);
  const auto constants = sha256Constants(work);

  work.launch("sha256", {n}, {64}, blocks, digests, constants);
  work.expect(digests, 0, [&](int i) {
    return constants[64 + i % 8] + sha256Rounds(&blocks[i / 8 * 16], constants.data())[i % 8];
  });
});

}  // namespace
}  // namespace heddle::bench
