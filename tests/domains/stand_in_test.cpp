// HEDDLE_AS_GPU: what a program can tell.
#include <gmock/gmock.h>

#include "api/helpers.h"

namespace heddle::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Ne;

TEST(StandIn, IsAGpuWithACommonCardsLimits) {
  cl_uint count = 0;
  EXPECT_EQ(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_CPU, 0, nullptr, &count),
            CL_DEVICE_NOT_FOUND);
  check(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_GPU, 0, nullptr, &count));
  EXPECT_EQ(count, 2);

  EXPECT_EQ(info<std::string>(clGetDeviceInfo, device(), CL_DEVICE_VENDOR), "Heddle");
  EXPECT_EQ(info<size_t>(clGetDeviceInfo, device(), CL_DEVICE_MAX_WORK_GROUP_SIZE), 1024);
  EXPECT_EQ(info<cl_ulong>(clGetDeviceInfo, device(), CL_DEVICE_LOCAL_MEM_SIZE), 48 << 10);
  EXPECT_EQ(info<cl_ulong>(clGetDeviceInfo, device(), CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE),
            64 << 10);
  EXPECT_EQ(info<cl_bitfield>(clGetDeviceInfo, device(), CL_DEVICE_SVM_CAPABILITIES) &
                CL_DEVICE_SVM_FINE_GRAIN_SYSTEM,
            0);

  const Kernel kernel = Program(affineSource(1)).kernel("k");
  EXPECT_EQ(info<size_t>(clGetKernelWorkGroupInfo, kernel, device(),
                         CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE),
            32);
  EXPECT_EQ(info<size_t>(clGetKernelWorkGroupInfo, kernel, device(), CL_KERNEL_WORK_GROUP_SIZE),
            1024);
}

TEST(StandIn, TheCompilerKnowsWhatItLacks) {
  EXPECT_THAT(info<std::string>(clGetDeviceInfo, device(), CL_DEVICE_EXTENSIONS),
              Not(HasSubstr("cl_intel_subgroups")));
  EXPECT_NO_THROW(
      Program("#ifdef cl_intel_subgroups\n#error offered\n#endif\nkernel void k(void) {}"));
  EXPECT_EQ(
      codeOf([] {
        Program(
            "constant int table[20000] = {1}; kernel void k(global int* v) { *v = table[*v]; }");
      }),
      CL_BUILD_PROGRAM_FAILURE);
}

TEST(StandIn, IgnoresTheOptionsOfVendors) {
  const Program program(
      affineSource(2),
      "-cl-nv-verbose -cl-nv-maxrregcount 32 -O3 -cl-intel-no-prera-scheduling -DA=1");
  EXPECT_EQ(runAffine(program), affineValues(2));
  EXPECT_EQ(codeOf([] { Program(affineSource(2), "-cl-no-such-option"); }),
            CL_INVALID_BUILD_OPTIONS);
}

TEST(StandIn, AWarpRunsInLockstep) {
  const Program program(R"(
    kernel void sum(global int* v) {
      volatile local int s[64];
      const int l = get_local_id(0) + get_local_size(0) * get_local_id(1);
      s[l] = v[l];
      barrier(CLK_LOCAL_MEM_FENCE);
      if (l < 32) {
        for (int distance = 32; distance > 0; distance /= 2) s[l] += s[l + distance];
      }
      if (l == 0) v[0] = s[0];
    }
    kernel void rotate(global int* v, local int* s) {
      const int l = get_local_id(0);
      s[l] = v[l];
      mem_fence(CLK_LOCAL_MEM_FENCE);
      v[l] = s[l ^ 31];
    })");

  for (const std::vector<size_t>& shape : {std::vector<size_t>{64}, {4, 16}, {16, 4}}) {
    const Buffer<int> values(iota(64));
    program.run("sum", {.global = shape, .local = shape}, values);
    EXPECT_EQ(values.read()[0], 63 * 64 / 2);
  }

  const Buffer<int> values(iota(64));
  program.run("rotate", {.global = {64}, .local = {64}}, values, Local{256});
  const std::vector<int> rotated = values.read();
  for (int item = 0; item < 64; ++item) {
    EXPECT_EQ(rotated[item], item ^ 31);
  }
}

TEST(StandIn, AWarpNeedsNoVolatileInLocalMemory) {
  const Program program(R"(
    #define STEP(distance) if (lane < distance) s[l] += s[l + distance];
    #define SUM(name, steps) kernel void name(global int* v) { \
      local int s[64];                                         \
      const int l = get_local_id(0), lane = l & 31;            \
      s[l] = v[l];                                             \
      barrier(CLK_LOCAL_MEM_FENCE);                            \
      steps                                                    \
      if (lane == 0) v[l] = s[l];                              \
    }
    SUM(loop, _Pragma("unroll") for (int d = 16; d > 0; d /= 2) STEP(d))
    void add(volatile global float* sum, float x) {
      float seen = *sum, expected;
      do {
        expected = seen;
        seen = as_float(atomic_cmpxchg((volatile global int*)sum, as_int(expected), as_int(expected + x)));
      } while (as_int(seen) != as_int(expected));
    }
    SUM(retrying, STEP(16) STEP(8) STEP(4) STEP(2) STEP(1)
                  for (int i = 0; i < get_num_groups(0); ++i) add((global float*)v + 1 + i, 1);)
    SUM(guarded, STEP(16) STEP(8) STEP(4) STEP(2) STEP(1))
    SUM(straight, if (lane < 16) { s[l] += s[l + 16]; s[l] += s[l + 8]; s[l] += s[l + 4];
                                   s[l] += s[l + 2]; s[l] += s[l + 1]; }))");

  for (const char* name : {"loop", "retrying", "guarded", "straight"}) {
    const Buffer<int> values(iota(64));
    program.run(name, {.global = {64}, .local = {64}}, values);
    EXPECT_EQ(values.read()[0], 31 * 32 / 2) << name;
  }
}

TEST(StandIn, WorkItemsOfAWarpMayTakeALockInTurn) {
  const Buffer<int> state(2);
  Program(R"(kernel void k(volatile global int* v) {
    while (atomic_cmpxchg(v, 0, 1) != 0) {}
    ++v[1];
    atomic_xchg(v, 0);
  })")
      .run("k", {.global = {64}, .local = {64}}, state);
  EXPECT_THAT(state.read(), ElementsAre(0, 64));
}

TEST(StandIn, TheHostSeesAKernelsWritesOnlyAfterAMap) {
  std::vector<int> host(64, 7);
  const auto buffer = create(clCreateBuffer, context(), CL_MEM_USE_HOST_PTR, 256, host.data());
  Program(affineSource(2)).run("k", {.global = {64}}, buffer);
  EXPECT_THAT(host, Each(7));

  clEnqueueMapBuffer(queue(), buffer, CL_TRUE, CL_MAP_READ, 0, 256, 0, nullptr, nullptr, nullptr);
  EXPECT_EQ(host, affineValues(2));
}

TEST(StandIn, ANewBufferIsNotZeroed) {
  const auto buffer = create(clCreateBuffer, context(), 0, 64, nullptr);
  std::array<int, 16> values{};
  check(clEnqueueReadBuffer(queue(), buffer, CL_TRUE, 0, 64, values.data(), 0, nullptr, nullptr));
  EXPECT_THAT(values, Each(Ne(0)));
}

TEST(StandIn, RunsOutOfMemoryAndLosesNothing) {
  constexpr std::size_t kCount = 6 << 20;
  const Kernel increment =
      Program("kernel void k(global int* v) { ++v[get_global_id(0)]; }").kernel("k");
  const Range range{.global = {kCount}};
  const Buffer<int> first(kCount, 10);
  std::optional<Buffer<int>> second(std::in_place, kCount, 20);
  const Buffer<int> third(kCount, 30);

  increment.set(first).enqueue(range);
  increment.set(*second).enqueue(range);
  EXPECT_EQ(codeOf([&] { increment.set(third).enqueue(range); }), CL_MEM_OBJECT_ALLOCATION_FAILURE);
  EXPECT_THAT(lastMessage(), HasSubstr("no room"));

  // The other device has memory of its own.
  waitFor(increment.set(third).enqueue(range, queue(1)));
  EXPECT_EQ(second->read(), std::vector(kCount, 21));
  second.reset();
  EXPECT_EQ(first.read(), std::vector(kCount, 11));
  EXPECT_EQ(third.read(), std::vector(kCount, 31));
}

}  // namespace
}  // namespace heddle::test
