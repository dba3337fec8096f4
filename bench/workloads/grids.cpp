// Stencils, filters and lattices.
#include <array>
#include <cmath>

#include "harness/workload.h"

namespace heddle::bench {
namespace {

const Benchmark kStencil2d("stencil_2d", [](Workload& work) {
  const int width = work.size(3000, 100);
  const int height = work.size(2000, 70);
  const auto in = work.random<float>(width * height);
  const auto out = work.output<float>(width * height);

  work.launch("heat", {roundUp(width, 16), roundUp(height, 16)}, {16, 16}, in, out, width, height,
              0.2F);
  work.expect(out, 1e-6, [&](int i) {
    const auto at = [&](int dx, int dy) {
      return in[std::clamp(i / width + dy, 0, height - 1) * width +
                std::clamp(i % width + dx, 0, width - 1)];
    };
    return in[i] + 0.2 * (at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1) - 4.0 * in[i]);
  });
  work.bytes = 2.0 * in.size_bytes();
});

const Benchmark kStencil3d("stencil_3d", [](Workload& work) {
  const int n = work.size(192, 32);
  const auto in = work.random<float>(n * n * n);
  const auto out = work.output<float>(n * n * n);

  work.launch("jacobi", {n, n, n}, {32, 4, 2}, in, out, n, n, n);
  work.expect(out, 1e-6, [&](int i) -> double {
    double neighbours = 0;
    for (const int step : {1, n, n * n}) {
      const int coordinate = i / step % n;
      if (coordinate == 0 || coordinate == n - 1) return in[i];
      neighbours += in[i - step] + in[i + step];
    }
    return 0.4 * in[i] + 0.1 * neighbours;
  });
  work.bytes = 2.0 * in.size_bytes();
});

const Benchmark kConvolution("convolution_bytes", [](Workload& work) {
  constexpr int kRadius = 2;
  constexpr int kSide = 2 * kRadius + 1;
  constexpr std::array<float, kSide> kBinomial{1, 4, 6, 4, 1};
  const int width = work.size(1280, 100);
  const int height = work.size(720, 70);
  const auto in = work.random<std::uint8_t>(width * height, 0, 256);
  const auto out = work.output<std::uint8_t>(width * height);
  // With these weights every sum is exact.
  const auto weights = work.input<float>(kSide * kSide, [&](int tap) {
    return kBinomial[tap / kSide] * kBinomial[tap % kSide] / 256;
  });

  work.launch("convolve", {roundUp(width, 16), roundUp(height, 16)}, {16, 16}, in, out, weights,
              kRadius, width, height);
  work.expect(out, 0, [&](int i) {
    return std::nearbyint(sumOf(kSide * kSide, [&, x = i % width, y = i / width](int tap) {
      return weights[tap] * in[std::clamp(y + tap / kSide - kRadius, 0, height - 1) * width +
                               std::clamp(x + tap % kSide - kRadius, 0, width - 1)];
    }));
  });
  work.flops = 2.0 * kSide * kSide * width * height;
});

const Benchmark kBlend("blend_rgba", [](Workload& work) {
  const int width = work.size(1920, 96);
  const int height = work.size(1080, 40);
  const auto front = work.random<std::uint8_t>(4 * width * height, 0, 256);
  const auto back = work.random<std::uint8_t>(front.size(), 0, 256);
  const auto out = work.output<std::uint8_t>(front.size());

  work.launch("blend", {width, height}, {32, 8}, front, back, out, width);
  // A multiple of 1/255 is never close to a tie.
  work.expect(out, 0, [&](int i) {
    return i % 4 == 3 ? 255 : std::round(back[i] + (front[i] - back[i]) * front[i | 3] / 255.0);
  });
  work.bytes = 3.0 * front.size_bytes();
});

const Benchmark kLatticeBoltzmann("lattice_boltzmann", [](Workload& work) {
  constexpr std::array kDx{0, 1, 0, -1, 0, 1, -1, -1, 1};
  constexpr std::array kDy{0, 0, 1, 0, -1, 1, 1, -1, -1};
  constexpr std::array kOpposite{0, 3, 4, 1, 2, 7, 8, 5, 6};
  constexpr float kOmega = 1.7F;
  const auto weight = [](int d) { return d == 0 ? 4.0 / 9 : d < 5 ? 1.0 / 9 : 1.0 / 36; };

  const int nx = work.size(1024, 128);
  const int ny = work.size(500, 20);
  const int cells = nx * ny;
  const auto in =
      work.input<float>(9 * cells, [&](int i) { return weight(i / cells) * work.draw(0.9, 1.1); });
  const auto out = work.output<float>(9 * cells);
  const auto cylinder = work.input<std::uint8_t>(cells, [&](int cell) {
    const int dx = cell % nx - nx / 4;
    const int dy = cell / nx - ny / 2;
    return 36 * (dx * dx + dy * dy) < ny * ny;
  });

  work.launch("stream_and_collide", {nx, ny}, {64, 1}, in, out, cylinder, nx, ny, kOmega);
  work.expect(out, 1e-6, [&](int i) -> double {
    const int direction = i / cells;
    const int x = i % nx;
    const int y = i % cells / nx;
    std::array<double, 9> f{};
    for (int d = 0; d < 9; ++d) {
      f[d] = in[d * cells + (y - kDy[d] + ny) % ny * nx + (x - kDx[d] + nx) % nx];
    }
    if (cylinder[i % cells] != 0) return f[kOpposite[direction]];

    const double density = sumOf(9, [&](int d) { return f[d]; });
    const double ux = sumOf(9, [&](int d) { return kDx[d] * f[d]; }) / density;
    const double uy = sumOf(9, [&](int d) { return kDy[d] * f[d]; }) / density;
    const double along = 3 * (kDx[direction] * ux + kDy[direction] * uy);
    const double equilibrium =
        weight(direction) * density * (1 + along + along * along / 2 - 1.5 * (ux * ux + uy * uy));
    return f[direction] + kOmega * (equilibrium - f[direction]);
  });
  work.bytes = 2.0 * in.size_bytes();
});

}  // namespace
}  // namespace heddle::bench
