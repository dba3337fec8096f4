// Kernels that do little but move memory.
#include <array>
#include <cmath>

#include "harness/workload.h"

namespace heddle::bench {
namespace {

const Benchmark kSaxpy("saxpy", [](Workload& work) {
  const int n = work.size(12'000'000, 10'000);
  const auto x = work.random<float>(n);
  const auto y = work.random<float>(n);

  work.launch("saxpy", {roundUp(n, 256)}, {256}, n, 1.5F, x, y);
  work.expect(y, 1e-6, [&](int i) { return 1.5 * x[i] + y[i]; });
  work.bytes = 12.0 * n;
});

const Benchmark kTriad("triad_double", [](Workload& work) {
  const int n = work.size(1 << 22, 1 << 13);
  const auto a = work.output<double>(n);
  const auto b = work.random<double>(n);
  const auto c = work.random<double>(n);

  work.launch("triad", {n}, {}, a, b, c, 0.4);
  work.expect(a, 1e-15, [&](int i) { return b[i] + 0.4 * c[i]; });
  work.bytes = 24.0 * n;
});

const Benchmark kAddFloat4("add_float4", [](Workload& work) {
  const int n = work.size(2'000'000, 2'500);
  const auto a = work.random<float>(4 * n);
  const auto b = work.random<float>(4 * n);
  const auto sum = work.output<float>(4 * n);

  work.launch("add", {roundUp(n, 128)}, {128}, a, b, sum, n);
  work.expect(sum, 0, [&](int i) { return a[i] + b[i]; });
  work.bytes = 48.0 * n;
});

const Benchmark kGridStride("grid_stride", [](Workload& work) {
  const int n = work.size(8'000'000, 70'000);
  const auto in = work.random<float>(n);
  const auto out = work.output<float>(n);

  work.launch("leaky_relu", {120 * 256}, {256}, in, out, 0.01F, n);
  work.expect(out, 0, [&](int i) { return in[i] > 0 ? in[i] : 0.01F * in[i]; });
  work.bytes = 8.0 * n;
});

const Benchmark kParticles("particles_struct", [](Workload& work) {
  enum Field { kX, kY, kZ, kVx, kVy, kVz, kMass, kFields };
  constexpr float kDt = 0.01F;
  const int n = work.size(1'500'000, 3'000);
  const auto in = work.input<float>(n * kFields, [&](int i) {
    return i % kFields == kMass ? work.draw(1, 2) : work.draw(-1, 9);
  });
  const auto out = work.output<float>(in.size());

  work.launch("advance", {roundUp(n, 128)}, {128}, in, out, kDt, n);
  work.expect(out, 1e-5, [&](int i) -> double {
    const int field = i % kFields;
    const float* particle = &in[i - field];
    if (field == kMass) return particle[kMass];

    const int axis = field % 3;
    double velocity = particle[kVx + axis] * (1 - 0.1 * kDt / particle[kMass]);
    if (axis == kY) velocity -= 9.81 * kDt;
    if (axis == kY && particle[kY] < 0) velocity = 0.8 * std::abs(velocity);
    return field < kVx ? particle[axis] + velocity * kDt : velocity;
  });
  work.bytes = 2.0 * in.size_bytes();
});

void transpose(Workload& work) {
  const int width = work.size(3000, 100);
  const int height = work.size(2000, 70);
  const auto in = work.random<float>(width * height);
  const auto out = work.output<float>(width * height);

  work.launch("transpose", {roundUp(width, 16), roundUp(height, 16)}, {16, 16}, in, out, width,
              height);
  work.expect(out, 0, [&](int i) { return in[i % height * width + i / height]; });
  work.bytes = 2.0 * in.size_bytes();
}

const Benchmark kTransposeNaive("transpose_naive", transpose);
const Benchmark kTransposeTiled("transpose_tiled", transpose);

}  // namespace
}  // namespace heddle::bench
