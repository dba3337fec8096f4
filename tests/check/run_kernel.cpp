// run-kernel [OPTIONS [queries]] < SOURCE: an application for the tools to watch. It runs
// `kernel void k(global int* values, int count)` on 16 work-items in two groups, with the values 0
// to 15, and prints them. It ignores a failed launch, as many applications do.
#include <cstdio>
#include <iostream>
#include <numeric>

#include "support/opencl.h"

int main(int count, char** arguments) {
  using namespace heddle::test;
  const std::string source(std::istreambuf_iterator<char>(std::cin), {});

  std::vector<int> initial(16);
  std::iota(initial.begin(), initial.end(), 0);
  const Buffer<int> values(initial);
  const Program program(source, count > 1 ? arguments[1] : "");
  const Kernel kernel = program.kernel("k");
  if (count > 2) {
    const auto ask = [&](cl_kernel_work_group_info name) {
      return info<size_t>(clGetKernelWorkGroupInfo, kernel, device(), name);
    };
    std::cout << "multiple " << ask(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE) << ", size "
              << ask(CL_KERNEL_WORK_GROUP_SIZE) << ", local " << ask(CL_KERNEL_LOCAL_MEM_SIZE)
              << ", private " << ask(CL_KERNEL_PRIVATE_MEM_SIZE) << ", driver "
              << info<std::string>(clGetDeviceInfo, device(), CL_DRIVER_VERSION) << '\n';
    return 0;
  }
  kernel.set(values, 16).enqueue({.global = {16}, .local = {8}});
  clFinish(queue());

  for (const int value : values.read()) {
    std::printf("%d ", value);
  }
}
