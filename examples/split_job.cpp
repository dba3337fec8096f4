// Splits one buffer over all devices, the CPU and any GPUs, which work on their parts at once.
#include <CL/opencl.hpp>
#include <algorithm>
#include <cstdio>
#include <numeric>

namespace {

constexpr std::size_t kNumbers = 1 << 20;
// This many ints keep a sub-buffer aligned for any device.
constexpr std::size_t kGrain = 1024;

constexpr const char* kSource = R"(
  kernel void countSteps(global uint* numbers) {
    uint steps = 0;
    for (ulong n = numbers[get_global_id(0)]; n > 1; n = n % 2 ? 3 * n + 1 : n / 2) {
      ++steps;
    }
    numbers[get_global_id(0)] = steps;
  })";

}  // namespace

int main() try {
  const cl::Context context(CL_DEVICE_TYPE_ALL);
  const std::vector<cl::Device> devices = context.getInfo<CL_CONTEXT_DEVICES>();
  const cl::Program program(context, kSource);
  program.build();
  cl::KernelFunctor<cl::Buffer> countSteps(program, "countSteps");

  std::vector<cl_uint> numbers(kNumbers);
  std::iota(numbers.begin(), numbers.end(), 0);
  cl::Buffer whole(context, CL_MEM_COPY_HOST_PTR, kNumbers * sizeof(cl_uint), numbers.data());

  // Each device gets a sub-buffer, so only its own part moves to it.
  std::vector<cl::Event> parts;
  const auto boundary = [&](std::size_t index) {
    return kNumbers / kGrain * index / devices.size() * kGrain;
  };
  for (std::size_t index = 0; index < devices.size(); ++index) {
    const std::size_t count = boundary(index + 1) - boundary(index);
    const cl_buffer_region region{boundary(index) * sizeof(cl_uint), count * sizeof(cl_uint)};
    cl::CommandQueue queue(context, devices[index]);
    parts.push_back(countSteps(cl::EnqueueArgs(queue, cl::NDRange(count)),
                               whole.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region)));
    std::printf("%zu numbers go to %s\n", count, devices[index].getInfo<CL_DEVICE_NAME>().c_str());
  }
  cl::CommandQueue(context, devices.front())
      .enqueueReadBuffer(whole, CL_TRUE, 0, kNumbers * sizeof(cl_uint), numbers.data(), &parts);

  const auto longest = std::max_element(numbers.begin(), numbers.end());
  std::printf("%td takes most steps to reach 1: %u\n", longest - numbers.begin(), *longest);
  return longest - numbers.begin() == 837799 && *longest == 524 ? 0 : 1;
} catch (const cl::Error& error) {
  std::fprintf(stderr, "%s failed with error %d\n", error.what(), error.err());
  return 1;
}
