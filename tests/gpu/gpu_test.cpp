// A real GPU beside the CPU. Side 0 of the context is the CPU, and side 1 the GPU.
#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <numeric>
#include <ranges>

#include "api/helpers.h"

namespace heddle::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr int kCpu = 0;
constexpr int kGpu = 1;

class Gpu : public testing::Test {
  void SetUp() override {
    // Asking for GPUs alone would start their driver.
    cl_uint count = 0;
    clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
    if (count == 1) GTEST_SKIP() << "the machine has no GPU";
  }
};

Owned<cl_program> builtFor(int side, const std::string& binary) {
  cl_device_id target = device(side);
  const std::size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  auto program = create(clCreateProgramWithBinary, context(), 1, &target, &size, &bytes, nullptr);
  check(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr));
  return program;
}

std::string binaryFor(int side, const std::string& source, const char* options = "") {
  cl_device_id target = device(side);
  const auto own = create(clCreateContext, nullptr, 1, &target, nullptr, nullptr);
  const char* text = source.c_str();
  const auto program = create(clCreateProgramWithSource, own, 1, &text, nullptr);
  check(clBuildProgram(program, 0, nullptr, options, nullptr, nullptr));

  std::string binary(info<size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES), '\0');
  char* place = binary.data();
  check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof place, static_cast<void*>(&place),
                         nullptr));
  return binary;
}

TEST_F(Gpu, AProgramThatOnlyListsItDoesNotStartItsDriver) {
  if (ranAlone()) return;
  EXPECT_THAT(info<std::string>(clGetDeviceInfo, device(kGpu), CL_DEVICE_NAME),
              HasSubstr("NVIDIA"));
  EXPECT_EQ(info<cl_device_type>(clGetDeviceInfo, rootDevice(), CL_DEVICE_TYPE),
            CL_DEVICE_TYPE_CPU);

  // The context holds the GPU, and the program is built for it too.
  const auto both = create(clCreateContextFromType, nullptr, CL_DEVICE_TYPE_ALL, nullptr, nullptr);
  const auto onCpu = create(clCreateCommandQueue, both, rootDevice(), 0);
  const std::string source = affineSource(2);
  const char* text = source.c_str();
  const Program program(create(clCreateProgramWithSource, both, 1, &text, nullptr));
  const auto buffer = create(clCreateBuffer, both, 0, 256, nullptr);
  EXPECT_EQ(waitFor(program.kernel("k").set(buffer).enqueue({.global = {64}}, onCpu)), CL_COMPLETE);
  EXPECT_THAT(readFile("/proc/self/maps"), Not(HasSubstr("libcuda")));
}

TEST_F(Gpu, CanBeHidden) {
  const Outcome outcome = runProgram(
      {std::filesystem::read_symlink("/proc/self/exe"), "--gtest_filter=Gpu.CanBeHidden"}, "",
      {"HEDDLE_GPU=0"});
  EXPECT_THAT(outcome.output, HasSubstr("the machine has no GPU"));
}

TEST_F(Gpu, ABinaryOfOneKindOfDeviceRunsOnTheOther) {
  for (const int side : {kCpu, kGpu}) {
    const Buffer<int> values(64);
    const auto program = builtFor(side, binaryFor(1 - side, affineSource(5)));
    waitFor(Kernel(program, "k").set(values).enqueue({.global = {64}}, queue(side)));
    EXPECT_EQ(values.read(), affineValues(5));
  }
}

TEST_F(Gpu, EnqueuesKernelsFromAProgramBinary) {
  const auto program = builtFor(kGpu, binaryFor(kGpu, R"(kernel void k(global int* v) {
    const int factor = 3;
    enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(64),
                   ^{ v[get_global_id(0)] = get_global_id(0) * factor + 1; });
  })",
                                                "-cl-std=CL3.0"));
  const std::array<cl_queue_properties, 3> properties{
      CL_QUEUE_PROPERTIES,
      CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT, 0};
  const auto onDevice =
      create(clCreateCommandQueueWithProperties, context(), device(kGpu), properties.data());

  const Buffer<int> values(64);
  EXPECT_EQ(waitFor(Kernel(program, "k").set(values).enqueue({.global = {1}}, queue(kGpu))),
            CL_COMPLETE);
  EXPECT_EQ(values.read(), affineValues(3));
}

TEST_F(Gpu, RunsMoreGroupsThanAGridHas) {
  const Buffer<int> counts(2 * 70'001);
  const Program program(R"(kernel void k(global int* v) {
    v[get_group_id(1) * 2 + get_group_id(0)] = get_global_id(1) == get_group_id(1) + 5 && get_local_size(0) == 2 - get_group_id(0);
  })",
                        "-cl-std=CL3.0");
  waitFor(program.kernel("k").set(counts).enqueue({{3, 70'001}, {2, 1}, {0, 5}}, queue(kGpu)));
  EXPECT_THAT(counts.read(), Each(1));
}

TEST_F(Gpu, RunsEachWorkItemOnceThoughItsGroupIsTallerThanTheRange) {
  const Buffer<int> counts(100'000);
  const Program program("kernel void k(global int* v) { atomic_inc(v + get_global_id(0)); }",
                        "-cl-std=CL3.0");
  waitFor(program.kernel("k").set(counts).enqueue({{100'000, 1}, {8, 8}}, queue(kGpu)));
  EXPECT_THAT(counts.read(), Each(1));
}

TEST_F(Gpu, RunsTheLargestGroupsOfAKernelThatWantsManyRegisters) {
  const Program program(R"(kernel void k(global int* v) {
    int kept[120];
    _Pragma("unroll") for (int i = 0; i < 120; ++i) kept[i] = v[get_local_id(0) + i];
    barrier(CLK_GLOBAL_MEM_FENCE);
    int sum = 0;
    _Pragma("unroll") for (int i = 0; i < 120; ++i) v[get_local_id(0)] = sum += kept[i] * v[2000 + i];
  })");
  const Buffer<int> values(2120, 1);
  EXPECT_EQ(waitFor(program.kernel("k").set(values).enqueue({{1024}, {1024}}, queue(kGpu))),
            CL_COMPLETE);
  EXPECT_EQ(values.read()[1023], 120);
}

TEST_F(Gpu, LargeTransfersKeepTheirPlaceAmongKernels) {
  std::vector<int> values(5'000'003);
  std::iota(values.begin(), values.end(), 0);
  const Buffer<int> buffer(values.size());
  const std::size_t size = values.size() * sizeof(int);
  const Program program("kernel void k(global int* v) { v[get_global_id(0)] += 3; }");
  const Kernel kernel = program.kernel("k");

  for (int round = 0; round < 2; ++round) {
    check(clEnqueueWriteBuffer(queue(kGpu), buffer, CL_FALSE, 0, size, values.data(), 0, nullptr,
                               nullptr));
    kernel.set(buffer).enqueue({.global = {values.size()}}, queue(kGpu));
    check(clEnqueueReadBuffer(queue(kGpu), buffer, CL_TRUE, 0, size, values.data(), 0, nullptr,
                              nullptr));
  }
  EXPECT_TRUE(std::ranges::equal(values, std::views::iota(6, 5'000'009)));
}

TEST_F(Gpu, TooLittleMemoryGivesTheSpecifiedErrorAndLosesNothing) {
  cl_device_id target = device(kGpu);
  const auto own = create(clCreateContext, nullptr, 1, &target, nullptr, nullptr);
  const auto onGpu = create(clCreateCommandQueue, own, target, 0);
  const auto size = info<cl_ulong>(clGetDeviceInfo, target, CL_DEVICE_MAX_MEM_ALLOC_SIZE) / 4 * 3;

  std::vector<Owned<cl_mem>> buffers;
  std::vector<cl_int> codes;
  int value = 7;
  for (int count = 0; count < 3; ++count) {
    buffers.push_back(create(clCreateBuffer, own, 0, size, nullptr));
    codes.push_back(clEnqueueWriteBuffer(onGpu, buffers.back(), CL_TRUE, 0, sizeof value, &value, 0,
                                         nullptr, nullptr));
  }
  EXPECT_THAT(codes, ElementsAre(CL_SUCCESS, CL_SUCCESS, CL_MEM_OBJECT_ALLOCATION_FAILURE));
  value = 0;
  check(clEnqueueReadBuffer(onGpu, buffers.front(), CL_TRUE, 0, sizeof value, &value, 0, nullptr,
                            nullptr));
  EXPECT_EQ(value, 7);
}

TEST_F(Gpu, AFaultFailsItsEventAndTheCpuGoesOn) {
  if (ranAlone()) return;
  const Buffer<int> lost(64);
  const Buffer<int> kept(64, 4);
  const Program program(
      "kernel void k(global int* v, global int* wild) { v[get_global_id(0)] = *wild; }");
  const Kernel kernel = program.kernel("k");
  EXPECT_LT(waitFor(kernel.set(lost, cl_mem()).enqueue({.global = {64}}, queue(kGpu))), 0);
  EXPECT_THAT(logSoFar(), HasSubstr("illegal memory access"));

  EXPECT_THROW(lost.read(), Error);
  clFinish(queue(kCpu));
  const Buffer<int> copy(64);
  EXPECT_EQ(waitFor(kernel.set(copy, kept).enqueue({.global = {64}}, queue(kCpu))), CL_COMPLETE);
  EXPECT_THAT(copy.read(), Each(4));
}

TEST_F(Gpu, TheChildOfAForkKeepsTheCpu) {
  const Program program(affineSource(2));
  waitFor(program.kernel("k").set(Buffer<int>(64)).enqueue({.global = {64}}, queue(kGpu)));

  const pid_t child = fork();
  if (child == 0) {
    const Buffer<int> values(64);
    const Kernel kernel = program.kernel("k");
    waitFor(kernel.set(values).enqueue({.global = {64}}, queue(kCpu)));
    const bool isRefused =
        codeOf([&] { kernel.enqueue({.global = {64}}, queue(kGpu)); }) == CL_OUT_OF_RESOURCES;
    _exit(isRefused && values.read() == affineValues(2) ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST_F(Gpu, TheApplicationMayExitWhileAVariantLoads) {
  const char* delay = std::getenv("EXIT_DELAY");
  if (delay == nullptr) {
    for (int milliseconds = 100; milliseconds <= 300; milliseconds += 25) {
      ranAlone(
          {"HEDDLE_CACHE=0", "CUDA_CACHE_DISABLE=1", "EXIT_DELAY=" + std::to_string(milliseconds)});
    }
    return;
  }

  const Buffer<float> values(64);
  const Kernel kernel = Program(R"(kernel void k(global float* values, int n) {
    float x = values[0];
    #pragma unroll
    for (int i = 0; i < 24; ++i) x = tan(x * n) + pow(x, i);
    values[get_global_id(0)] = x;
  })")
                            .kernel("k");
  for (int launch = 0; launch < 5; ++launch) {
    EXPECT_EQ(waitFor(kernel.set(values, 3).enqueue({.global = {64}}, queue(kGpu))), CL_COMPLETE);
    usleep(4000);
  }
  usleep(std::stoi(delay) * 1000);
  std::exit(HasFailure() ? 1 : 0);
}

}  // namespace
}  // namespace heddle::test
