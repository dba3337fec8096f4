#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <cmath>

#include "harness/workload.h"

namespace heddle::bench {
namespace {

// Between the two pixels whose centres are on either side of `position`.
template <typename Pixel>
double interpolate(double position, const Pixel& pixel) {
  const double low = std::floor(position - 0.5);
  const double weight = position - 0.5 - low;
  return (1 - weight) * pixel(static_cast<int>(low)) + weight * pixel(static_cast<int>(low) + 1);
}

const Benchmark kBlur("image_blur", [](Workload& work) {
  const int width = work.size(1280, 100);
  const int height = work.size(720, 70);
  const ImageShape shape{CL_RGBA, CL_UNORM_INT8, width, height};
  const auto in = work.asImage(work.random<std::uint8_t>(4 * width * height, 0, 256), shape);
  const auto out = work.asImage(work.output<std::uint8_t>(in.size()), shape);

  work.launch("blur", {roundUp(width, 16), roundUp(height, 16)}, {16, 16}, in, out);
  work.expect(out, 0, [&](int i) {
    return std::round(sumOf(9, [&, x = i / 4 % width, y = i / 4 / width](int tap) {
      const int row = std::clamp(y + tap / 3 - 1, 0, height - 1);
      return in[4 * (row * width + std::clamp(x + tap % 3 - 1, 0, width - 1)) + i % 4] / 9.0;
    }));
  });
});

const Benchmark kColorMatrix("image_color_matrix", [](Workload& work) {
  const int width = work.size(1920, 100);
  const int height = work.size(1080, 70);
  const ImageShape shape{CL_RGBA, CL_FLOAT, width, height};
  const auto in = work.asImage(work.random<float>(4 * width * height, 0, 1), shape);
  const auto out = work.asImage(work.output<float>(in.size()), shape);
  const auto matrix = work.random<float>(9, -0.3, 1);

  work.launch("transform", {roundUp(width, 16), roundUp(height, 16)}, {}, in, out, matrix, width,
              height);
  work.expect(out, 1e-6, [&](int i) -> double {
    const int channel = i % 4;
    if (channel == 3) return in[i];
    return std::max(0.0,
                    sumOf(3, [&](int k) { return matrix[3 * channel + k] * in[i - channel + k]; }));
  });
  work.bytes = 2.0 * in.size_bytes();
});

const Benchmark kRotate("image_rotate", [](Workload& work) {
  const int side = work.size(768, 64);
  const float cosine = std::cos(0.3F);
  const float sine = std::sin(0.3F);
  const auto in = work.asImage(work.random<std::uint8_t>(4 * side * side, 0, 256),
                               {CL_RGBA, CL_UNORM_INT8, side, side});
  const auto out = work.asImage(work.output<float>(in.size()), {CL_RGBA, CL_FLOAT, side, side});

  work.launch("rotate_image", {side, side}, {16, 16}, in, out, cosine, sine);
  work.expect(out, 1e-3, [&](int i) {
    const double centre = side / 2.0;
    const auto [row, column] = std::div(i / 4, side);
    const double dx = column + 0.5 - centre;
    const double dy = row + 0.5 - centre;
    return interpolate(centre + sine * dx + cosine * dy, [&](int y) {
      return interpolate(centre + cosine * dx - sine * dy, [&](int x) {
        const bool isInside = x >= 0 && x < side && y >= 0 && y < side;
        return isInside ? in[4 * (y * side + x) + i % 4] / 255.0 : 0;
      });
    });
  });
});

const Benchmark kVolume("image_volume", [](Workload& work) {
  constexpr int kSteps = 24;
  constexpr float kSlant = 0.2F;
  const int n = work.size(96, 12);
  const int side = work.size(128, 32);
  const auto volume = work.asImage(work.random<float>(n * n * n, 0, 1), {CL_R, CL_FLOAT, n, n, n});
  const auto out = work.output<float>(side * side);

  work.launch("project", {side, side}, {16, 16}, volume, out, kSteps, kSlant);
  work.expect(out, 1e-4, [&](int i) {
    const auto [row, column] = std::div(i, side);
    const double u = (column + 0.5) / side;
    const double v = (row + 0.5) / side;
    const auto edge = [&](int index) { return std::clamp(index, 0, n - 1); };

    return sumOf(kSteps, [&](int step) {
      const double w = (step + 0.5) / kSteps;
      return interpolate(n * w, [&](int z) {
        return interpolate(n * (v - kSlant * w), [&](int y) {
          return interpolate(n * (u + kSlant * w), [&](int x) {
            return volume[(edge(z) * n + edge(y)) * n + edge(x)] / kSteps;
          });
        });
      });
    });
  });
});

}  // namespace
}  // namespace heddle::bench
