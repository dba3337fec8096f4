// Draws the Mandelbrot set with a kernel, and compares result and speed with a plain C++ loop.
#include <CL/opencl.hpp>
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <string_view>
#include <vector>

namespace {

constexpr int kWidth = 1536;
constexpr int kHeight = 1024;
constexpr int kLimit = 256;
constexpr float kStep = 1.0F / 448;

constexpr const char* kSource = R"(
  // Without fused multiply-adds the kernel rounds exactly as the host does.
  #pragma OPENCL FP_CONTRACT OFF

  kernel void mandelbrot(global int* counts, float step, int limit) {
    int column = get_global_id(0);
    int row = get_global_id(1);
    float re = column * step - 2.375f;
    float im = (row - (int)get_global_size(1) / 2) * step;

    float x = 0, y = 0;
    int count = 0;
    for (; count < limit && x * x + y * y <= 4; ++count) {
      float next = x * x - y * y + re;
      y = 2 * x * y + im;
      x = next;
    }
    counts[row * get_global_size(0) + column] = count;
  })";

void mandelbrotOnHost(std::vector<int>& counts) {
  for (int row = 0; row < kHeight; ++row) {
    for (int column = 0; column < kWidth; ++column) {
      const int rowFromAxis = row - kHeight / 2;
      const float re = column * kStep - 2.375F;
      const float im = rowFromAxis * kStep;

      float x = 0;
      float y = 0;
      int count = 0;
      for (; count < kLimit && x * x + y * y <= 4; ++count) {
        const float next = x * x - y * y + re;
        y = 2 * x * y + im;
        x = next;
      }
      counts[row * kWidth + column] = count;
    }
  }
}

void draw(const std::vector<int>& counts) {
  constexpr std::string_view kShades = "    ..::--==++**##%%";
  for (int row = 32; row < kHeight; row += 48) {
    for (int column = 0; column < kWidth; column += 20) {
      const std::size_t count = counts[row * kWidth + column];
      std::putchar(count == kLimit ? '@' : kShades[std::min(count, kShades.size() - 1)]);
    }
    std::putchar('\n');
  }
}

template <typename Work>
double bestMilliseconds(int runs, const Work& work) {
  auto best = std::chrono::steady_clock::duration::max();
  for (int run = 0; run < runs; ++run) {
    const auto start = std::chrono::steady_clock::now();
    work();
    best = std::min(best, std::chrono::steady_clock::now() - start);
  }
  return std::chrono::duration<double, std::milli>(best).count();
}

}  // namespace

int main() try {
  const cl::Program program(kSource);
  program.build();
  cl::KernelFunctor<cl::Buffer, float, int> mandelbrot(program, "mandelbrot");

  std::vector<int> counts(kWidth * kHeight);
  const cl::Buffer buffer(CL_MEM_WRITE_ONLY, counts.size() * sizeof(int));
  const double kernelTime = bestMilliseconds(20, [&] {
    mandelbrot(cl::EnqueueArgs(cl::NDRange(kWidth, kHeight)), buffer, kStep, kLimit).wait();
  });
  cl::copy(buffer, counts.begin(), counts.end());

  std::vector<int> expected(counts.size());
  const double hostTime = bestMilliseconds(2, [&] { mandelbrotOnHost(expected); });

  draw(counts);
  const cl::Device device = cl::Device::getDefault();
  std::printf("\n%d x %d points on %s\n", kWidth, kHeight,
              device.getInfo<CL_DEVICE_NAME>().c_str());
  std::printf("  C++ loop, 1 thread:        %7.2f ms\n", hostTime);
  std::printf("  OpenCL kernel, %u threads:  %7.2f ms, %.1f times as fast, %s\n",
              device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(), kernelTime, hostTime / kernelTime,
              counts == expected ? "same result" : "WRONG RESULT");
  return counts == expected ? 0 : 1;
} catch (const cl::Error& error) {
  std::fprintf(stderr, "%s failed with error %d\n", error.what(), error.err());
  return 1;
}
