// example-smooth-ring [FILE [OPTIONS]] averages each value of a ring with its two neighbours. With
// a file, it takes the kernel from there: docs/debugging.md tries wrong and slow ones that way.
#include <CL/opencl.hpp>
#include <cmath>
#include <cstdio>
#include <fstream>

namespace {

constexpr const char* kSource = R"(
  kernel void smooth(global float* out, global const float* in, int n) {
    int i = get_global_id(0);
    out[i] = (in[(i + n - 1) % n] + in[i] + in[(i + 1) % n]) / 3;
  })";

constexpr int kCount = 100'000;
constexpr int kRepeats = 100;

std::string readFile(const char* path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error(std::string("cannot read ") + path);
  return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace

int main(int count, char** arguments) try {
  const cl::Program program(count > 1 ? readFile(arguments[1]) : kSource);
  program.build(count > 2 ? arguments[2] : "");
  cl::KernelFunctor<cl::Buffer, cl::Buffer, int> smooth(program, "smooth");

  std::vector<float> values(kCount);
  for (int i = 0; i < kCount; ++i) {
    values[i] = static_cast<float>(i % 10);
  }
  const cl::Buffer in(values.begin(), values.end(), true);
  const cl::Buffer out(CL_MEM_WRITE_ONLY, kCount * sizeof(float));
  for (int repeat = 0; repeat < kRepeats; ++repeat) {
    smooth(cl::EnqueueArgs(cl::NDRange(kCount), cl::NDRange(800)), out, in, kCount);
  }

  std::vector<float> result(kCount);
  cl::copy(out, result.begin(), result.end());
  int wrong = 0;
  for (int i = 0; i < kCount; ++i) {
    const float sum = values[(i + kCount - 1) % kCount] + values[i] + values[(i + 1) % kCount];
    wrong += std::abs(result[i] - (sum / 3)) < 1e-5F ? 0 : 1;
  }
  std::printf("%d of %d values are wrong\n", wrong, kCount);
  return wrong == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "failed: %s\n", error.what());
  return 1;
}
