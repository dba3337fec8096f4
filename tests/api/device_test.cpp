// The device, its settings and its sub-devices.
#include <dlfcn.h>
#include <sched.h>

#include <array>
#include <set>

#include "api/helpers.h"

namespace heddle::test {
namespace {

using Partition = std::vector<cl_device_partition_property>;

cl_uint unitsOf(cl_device_id device) {
  return info<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS);
}

std::vector<Owned<cl_device_id>> partition(cl_device_id parent, const Partition& properties) {
  cl_uint count = 0;
  check(clCreateSubDevices(parent, properties.data(), 0, nullptr, &count));
  std::vector<cl_device_id> parts(count);
  check(clCreateSubDevices(parent, properties.data(), count, parts.data(), nullptr));
  return {parts.begin(), parts.end()};
}

std::set<int> coresOfThisThread() {
  cpu_set_t mask;
  sched_getaffinity(0, sizeof mask, &mask);
  std::set<int> cores;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &mask)) cores.insert(core);
  }
  return cores;
}

std::set<int> coresThatServe(cl_device_id device) {
  const auto own = create(clCreateContext, nullptr, 1, &device, nullptr, nullptr);
  const auto target = create(clCreateCommandQueue, own, device, 0);
  std::set<int> cores;
  std::set<int>* place = &cores;
  const auto look = [](void* block) {
    **static_cast<std::set<int>**>(block) = coresOfThisThread();
  };
  check(clEnqueueNativeKernel(target, look, &place, sizeof(void*), 0, nullptr, nullptr, 0, nullptr,
                              nullptr));
  check(clFinish(target));
  return cores;
}

TEST(Device, HasOneVersionNumber) {
  const auto driver = info<std::string>(clGetDeviceInfo, device(), CL_DRIVER_VERSION);
  EXPECT_EQ(info<std::string>(clGetPlatformInfo, platform(), CL_PLATFORM_VERSION),
            "OpenCL 3.1 Heddle " + driver);
  EXPECT_EQ(info<std::string>(clGetDeviceInfo, device(), CL_DEVICE_VERSION),
            "OpenCL 3.1 Heddle " + driver);
}

TEST(Device, QueriesCheckTheirNameAndRoom) {
  cl_uint small = 0;
  EXPECT_EQ(clGetDeviceInfo(device(), CL_DEVICE_TYPE, sizeof small, &small, nullptr),
            CL_INVALID_VALUE);
  EXPECT_EQ(clGetDeviceInfo(device(), 0x7777, sizeof small, &small, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_GPU, 0, nullptr, &small),
            CL_DEVICE_NOT_FOUND);
  EXPECT_EQ(clGetDeviceIDs(platform(), 1 << 20, 0, nullptr, &small), CL_INVALID_DEVICE_TYPE);
}

TEST(Device, FollowsTheAffinityMask) {
  if (ranAlone({"HEDDLE_THREADS="})) return;
  const int core = *coresOfThisThread().rbegin();
  cpu_set_t mask;
  CPU_ZERO(&mask);
  CPU_SET(core, &mask);
  ASSERT_EQ(sched_setaffinity(0, sizeof mask, &mask), 0);

  EXPECT_EQ(unitsOf(device()), 1);
  EXPECT_EQ(coresThatServe(device()), std::set{core});
  EXPECT_TRUE(affineWorks(3, 100'000));
}

TEST(Device, KeepsTheCoresThatOpenMpTakesFromTheMainThread) {
  if (ranAlone({"HEDDLE_THREADS=", "OMP_PROC_BIND=true"})) return;
  const std::set<int> cores = coresOfThisThread();
  ASSERT_NE(dlopen("libgomp.so.1", RTLD_NOW), nullptr);
  ASSERT_EQ(coresOfThisThread().size(), 1);
  EXPECT_EQ(coresThatServe(device()), cores);
}

TEST(Device, MalformedSettingsGetOneLineEach) {
  const Outcome outcome = runProgram(
      {BUILD_PROGRAM}, affineSource(3),
      {"HEDDLE_THREADS=many", "HEDDLE_CPU=z80\n", "HEDDLE_LOG=0", "HEDDLE_SPECIALIZE=eager"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.errors,
            "heddle: ignoring HEDDLE_THREADS=\"many\": expected a number from 1 to 1024\n"
            "heddle: ignoring HEDDLE_CPU=\"z80\\n\": expected " +
                std::string(kInstructionSetsInWords) + "\n");
}

TEST(Device, PartitionsEquallyAndByCounts) {
  if (ranAlone({"HEDDLE_THREADS=7"})) return;
  const auto thirds = partition(device(), {CL_DEVICE_PARTITION_EQUALLY, 2, 0});
  ASSERT_EQ(thirds.size(), 3);
  EXPECT_EQ(unitsOf(thirds[2]), 2);

  const Partition counts{CL_DEVICE_PARTITION_BY_COUNTS, 4, 1, 0, 0};
  const auto parts = partition(device(), counts);
  ASSERT_EQ(parts.size(), 2);
  EXPECT_EQ(unitsOf(parts[0]), 4);
  EXPECT_EQ(infoList<Partition::value_type>(clGetDeviceInfo, parts[1], CL_DEVICE_PARTITION_TYPE),
            counts);

  const auto nested = partition(parts[0], {CL_DEVICE_PARTITION_EQUALLY, 1, 0});
  EXPECT_EQ(nested.size(), 4);
  EXPECT_EQ(info<cl_device_id>(clGetDeviceInfo, nested[3], CL_DEVICE_PARENT_DEVICE),
            parts[0].get());

  const auto codeFor = [](const Partition& list) {
    return codeOf([&] { partition(device(), list); });
  };
  EXPECT_EQ(codeFor({CL_DEVICE_PARTITION_EQUALLY, 7, 0}), CL_DEVICE_PARTITION_FAILED);
  EXPECT_EQ(codeFor({CL_DEVICE_PARTITION_EQUALLY, 8, 0}), CL_INVALID_DEVICE_PARTITION_COUNT);
  EXPECT_EQ(codeFor({CL_DEVICE_PARTITION_BY_COUNTS, 4, 4, 0, 0}),
            CL_INVALID_DEVICE_PARTITION_COUNT);
  EXPECT_EQ(codeFor({0x7777, 0}), CL_INVALID_VALUE);
}

TEST(Device, SubDevicesKeepToTheirOwnCores) {
  if (ranAlone({"HEDDLE_THREADS="})) return;
  if (unitsOf(device()) < 2) GTEST_SKIP() << "there is only one core";

  const auto parts = partition(device(), {CL_DEVICE_PARTITION_BY_COUNTS, 1, 1, 0, 0});
  const std::set<int> first = coresThatServe(parts[0]);
  const std::set<int> second = coresThatServe(parts[1]);
  EXPECT_EQ(first.size(), 1);
  EXPECT_EQ(second.size(), 1);
  EXPECT_NE(first, second);
}

TEST(Device, SeveralRootDevicesShareOutTheUnits) {
  if (ranAlone({"HEDDLE_DEVICES=3", "HEDDLE_THREADS=7"})) return;
  std::array<cl_device_id, 4> roots{};
  cl_uint count = 0;
  check(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_DEFAULT, 0, nullptr, &count));
  EXPECT_EQ(count, 1);
  check(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_CPU, 2, roots.data(), &count));
  EXPECT_EQ(count, 3);
  EXPECT_EQ(roots[2], nullptr);

  const auto all = create(clCreateContextFromType, nullptr, CL_DEVICE_TYPE_ALL, nullptr, nullptr);
  std::vector<cl_uint> units;
  std::set<std::vector<cl_uchar>> uuids;
  for (cl_device_id root : infoList<cl_device_id>(clGetContextInfo, all, CL_CONTEXT_DEVICES)) {
    EXPECT_EQ(info<cl_device_id>(clGetDeviceInfo, root, CL_DEVICE_PARENT_DEVICE), nullptr);
    units.push_back(unitsOf(root));
    uuids.insert(infoList<cl_uchar>(clGetDeviceInfo, root, CL_DEVICE_UUID_KHR));
  }
  EXPECT_EQ(units, (std::vector<cl_uint>{2, 2, 3}));
  EXPECT_EQ(uuids.size(), 3);
  EXPECT_TRUE(affineWorks(3, 100'000));
}

TEST(Device, TwoDevicesShareBuffersProgramsAndEvents) {
  if (ranAlone({"HEDDLE_TEST_MODE=two-devices", "HEDDLE_THREADS=4"})) return;
  const Program program("kernel void k(global int* v, int n) { v[get_global_id(0)] += n; }");
  const Buffer<int> values(1000);
  const Kernel kernel = Program(programFromBinary(program.binary())).kernel("k");

  const auto first = kernel.set(values, 3).enqueue({.global = {1000}}, queue(0));
  const auto second = kernel.set(values, 4).enqueue({.global = {1000}}, queue(1), {first});
  check(waitFor(second));
  EXPECT_EQ(values.read(), std::vector(1000, 7));
}

TEST(Device, ASubDeviceUsesWhatWasBuiltForItsParent) {
  if (ranAlone({"HEDDLE_THREADS=2"})) return;
  const auto parts = partition(device(), {CL_DEVICE_PARTITION_EQUALLY, 1, 0});
  const auto target = create(clCreateCommandQueue, context(), parts[1], 0);
  const Buffer<int> out(64);
  check(waitFor(Program(affineSource(3)).kernel("k").set(out).enqueue({.global = {64}}, target)));
  EXPECT_EQ(out.read(), affineValues(3));
}

TEST(Device, AProgramRunsOnlyWhereItWasBuilt) {
  if (ranAlone({"HEDDLE_TEST_MODE=two-devices", "HEDDLE_THREADS=2"})) return;
  const auto program = programFromSource(affineSource(3));
  cl_device_id first = device(0);
  check(clBuildProgram(program, 1, &first, nullptr, nullptr, nullptr));
  EXPECT_EQ(info<cl_int>(clGetProgramBuildInfo, program, device(1), CL_PROGRAM_BUILD_STATUS),
            CL_BUILD_NONE);

  const Buffer<int> out(4);
  const Kernel kernel = Kernel(program, "k").set(out);
  EXPECT_EQ(codeOf([&] { kernel.enqueue({.global = {4}}, queue(1)); }),
            CL_INVALID_PROGRAM_EXECUTABLE);
  kernel.enqueue({.global = {4}}, queue(0));
  EXPECT_EQ(out.read(), affineValues(3, 4));
}

}  // namespace
}  // namespace heddle::test
