// Prints from a kernel. OpenCL C's printf also takes whole vectors.
#include <CL/opencl.hpp>
#include <cstdio>

namespace {

constexpr const char* kSource = R"(
  kernel void report(global int* status) {
    int i = get_global_id(0);
    float4 roots = sqrt((float4)(0, 1, 2, 3) + 4 * i);
    atomic_or(status, printf("work-item %d: the roots of %2d to %2d are %.3v4hlf\n",
                             i, 4 * i, 4 * i + 3, roots));
  })";

}  // namespace

int main() try {
  const cl::Program program(kSource, true);
  int status = 0;
  const cl::Buffer buffer(CL_MEM_COPY_HOST_PTR, sizeof status, &status);
  cl::KernelFunctor<cl::Buffer>(program, "report")(cl::EnqueueArgs(cl::NDRange(4)), buffer);
  cl::copy(buffer, &status, &status + 1);
  return status == 0 ? 0 : 1;
} catch (const cl::Error& error) {
  std::fprintf(stderr, "%s failed with error %d\n", error.what(), error.err());
  return 1;
}
