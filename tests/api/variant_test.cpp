// Code that is compiled again for what is known about a launch.
#include <atomic>
#include <random>
#include <thread>

#include "api/helpers.h"

namespace heddle::test {
namespace {

constexpr const char* kStrided = R"(
    kernel void k(global int* out, global const int* in, int stride) {
      const int i = get_global_id(0);
      out[i] = 1;
      out[i] += in[i * stride] + get_local_size(0);
    })";

int variantsLoaded() {
  return countOf(logSoFar(), "loaded a variant");
}

TEST(Variants, ServeOnlyTheLaunchesThatTheyFit) {
  if (ranAlone({"HEDDLE_SPECIALIZE=eager"})) return;
  const Kernel kernel = Program(kStrided).kernel("k");
  const Buffer<int> in(iota(1000));
  const Buffer<int> out(32);
  const auto last = [&](const Buffer<int>& source, int stride, std::size_t local) {
    kernel.set(out, source, stride).run({.global = {32}, .local = {local}});
    return out.read().back();
  };

  EXPECT_EQ(last(in, 1, 16), 1 + 31 + 16);
  EXPECT_EQ(last(in, 1, 16), 1 + 31 + 16);
  EXPECT_EQ(variantsLoaded(), 1);
  EXPECT_EQ(last(in, 2, 16), 1 + 62 + 16);
  EXPECT_EQ(last(in, 1, 8), 1 + 31 + 8);
  EXPECT_EQ(last(out, 1, 16), 1 + 1 + 16);

  for (int stride = 3; stride < 20; ++stride) {
    EXPECT_EQ(last(in, stride, 16), 1 + (31 * stride) + 16);
  }
  EXPECT_EQ(variantsLoaded(), 8);
}

TEST(Variants, FixTheMembersOfAStructOneByOne) {
  if (ranAlone({"HEDDLE_SPECIALIZE=eager"})) return;
  struct Shape {
    int addend;
    int stride;
    int skip;
  };
  const Kernel kernel = Program(R"(
      typedef struct { int addend, stride, skip; } Shape;
      kernel void k(global int* out, global const int* in, Shape shape) {
        if (get_global_id(0) == 0) ++shape.stride;
        out[get_global_id(0)] = in[get_global_id(0) * shape.stride + shape.skip] + shape.addend;
      })")
                            .kernel("k");
  const Buffer<int> in(iota(1000));
  const Buffer<int> out(32);
  const auto last = [&](Shape shape) {
    kernel.set(out, in, shape).run({.global = {32}});
    return out.read().back();
  };

  EXPECT_EQ(last({100, 2, 5}), 167);
  EXPECT_EQ(last({200, 2, 5}), 267);
  EXPECT_EQ(variantsLoaded(), 1);
  EXPECT_EQ(countOf(logSoFar(), "fixed shape+4, fixed shape+8"), 1);
  EXPECT_EQ(last({200, 3, 5}), 298);
  EXPECT_EQ(last({200, 2, 6}), 268);
}

TEST(GeneralCode, ThatAssumesDisjointBuffersLeavesOthersToOtherCode) {
  if (ranAlone({"HEDDLE_SPECIALIZE=0"})) return;
  const Program program(R"(
      kernel void k(global int* sum, global const int* terms, int count) {
        for (int i = 0; i < count; ++i) sum[2] += terms[i];
      })");
  const Buffer<int> sum{1, 1, 1};
  program.run("k", {.global = {1}}, sum, Buffer<int>{1, 2, 3}, 3);
  EXPECT_EQ(sum.read()[2], 7);
  EXPECT_EQ(variantsLoaded(), 0);

  program.run("k", {.global = {1}}, sum, sum, 3);
  EXPECT_EQ(sum.read()[2], 18);
  EXPECT_EQ(variantsLoaded(), 1);
}

TEST(Variants, ShareTheProgramsVariables) {
  if (ranAlone({"HEDDLE_SPECIALIZE=eager"})) return;
  const Program program(R"(
      global int total = 0;
      kernel void k(global int* out) { if (get_global_id(0) == 0) *out = ++total; })",
                        "-cl-std=CL3.0");
  for (const int launches : {1, 2, 3}) {
    EXPECT_EQ(runAffine(program, launches)[0], launches);
  }
  EXPECT_EQ(variantsLoaded(), 3);
}

TEST(Variants, ArriveForAHotKernelWithoutItsChangingArgument) {
  if (ranAlone({"HEDDLE_SPECIALIZE=1", "HEDDLE_CACHE=0"})) return;
  const Kernel kernel = Program(kStrided).kernel("k");
  const Buffer<int> in(iota(1 << 16));
  const Buffer<int> out(1 << 14);

  int stride = 0;
  while (variantsLoaded() == 0) {
    kernel.set(out, in, ++stride % 4).run({.global = {1 << 14}, .local = {64}});
  }
  EXPECT_EQ(countOf(logSoFar(), "disjoint buffers, local size 64x1x1"), 1);
  EXPECT_EQ(countOf(logSoFar(), "fixed stride"), 0);

  kernel.set(out, in, 3).run({.global = {1 << 14}, .local = {64}});
  EXPECT_EQ(out.read()[100], 1 + 300 + 64);
}

TEST(Variants, ComeWithTheBuildOnceTheyHaveBeenWanted) {
  const TemporaryFolder cache;
  if (ranAlone(
          {"HEDDLE_SPECIALIZE=1", "HEDDLE_CACHE=1", "HEDDLE_CACHE_DIR=" + cache.path().string()}))
    return;
  const Buffer<int> in(iota(1 << 16));
  const Buffer<int> out(1 << 14);
  const auto last = [&](const Kernel& kernel, int stride) {
    kernel.set(out, in, stride).run({.global = {1 << 14}, .local = {64}});
    return out.read().back() - 1 - 64;
  };

  // The history is an entry of its own, and is written well before the variant is compiled.
  const Kernel first = Program(kStrided).kernel("k");
  const std::filesystem::path folder = std::getenv("HEDDLE_CACHE_DIR");
  while (filesIn(folder).size() == 1) {
    last(first, 2);
  }
  const int loadedBefore = variantsLoaded();
  const int usedBefore = countOf(logSoFar(), "runs with variants");

  const Kernel second = Program(kStrided).kernel("k");
  EXPECT_GT(variantsLoaded(), loadedBefore);
  EXPECT_EQ(last(second, 2), 2 * ((1 << 14) - 1));
  EXPECT_EQ(countOf(logSoFar(), "runs with variants"), usedBefore + 1);
  EXPECT_EQ(last(second, 3), 3 * ((1 << 14) - 1));
}

TEST(Variants, OfAnEarlierRunDoNotKeepOutBetterOnes) {
  const TemporaryFolder cache;
  if (ranAlone(
          {"HEDDLE_SPECIALIZE=1", "HEDDLE_CACHE=1", "HEDDLE_CACHE_DIR=" + cache.path().string()}))
    return;
  const Buffer<int> in(iota(1 << 16));
  const Buffer<int> out(1 << 14);
  const Range range{.global = {1 << 14}, .local = {64}};

  const Kernel first = Program(kStrided).kernel("k");
  for (int stride = 0; variantsLoaded() == 0; ++stride) {
    first.set(out, in, stride % 4).run(range);
  }

  const Kernel second = Program(kStrided).kernel("k");
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (countOf(logSoFar(), "fixed stride") == 0) {
    ASSERT_LT(std::chrono::steady_clock::now(), deadline);
    second.set(out, in, 3).run(range);
  }
  second.run(range);
  EXPECT_EQ(out.read()[100], 1 + 300 + 64);
}

TEST(Variants, ArriveDuringOneLongLaunch) {
  if (ranAlone({"HEDDLE_SPECIALIZE=1", "HEDDLE_CACHE=0", "HEDDLE_THREADS=2"})) return;
  // Each group dawdles until it is told to hurry.
  const Program program(R"(
      kernel void k(global int* out, volatile global int* hurries, int stride) {
        local int shared[64];
        shared[get_local_id(0)] = get_global_id(0);
        if (get_local_id(0) == 0) for (int step = 0; step < 10000000 && !*hurries; ++step) {}
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0) * stride] = shared[get_local_id(0) ^ 1] ^ 1;
      })");
  constexpr std::size_t kItems = 1 << 20;
  const Buffer<int> out(kItems);
  std::atomic<int> hurries = 0;
  const auto flag =
      create(clCreateBuffer, context(), CL_MEM_USE_HOST_PTR, sizeof hurries, &hurries);
  const auto launch =
      program.kernel("k").set(out, flag, 1).enqueue({.global = {kItems}, .local = {64}});
  check(clFlush(queue()));

  while (variantsLoaded() == 0 && statusOf(launch) != CL_COMPLETE) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  EXPECT_EQ(statusOf(launch), CL_RUNNING);
  hurries = 1;
  EXPECT_EQ(out.read(), iota(kItems));
}

TEST(Variants, AreRightThroughoutAutotuningAgainstScalarCode) {
  if (ranAlone(
          {"HEDDLE_SPECIALIZE=1", "HEDDLE_CACHE=0", kOnLeastInstructionSet, "HEDDLE_THREADS=2"}))
    return;
  constexpr int kRows = 3001;
  constexpr int kWidth = 100;
  constexpr int kCells = kRows * kWidth;
  std::mt19937 random(1);
  std::vector<int> cells(kCells);
  std::ranges::generate(cells, [&] { return static_cast<int>(random() % kCells); });
  // These sums are inexact, so their order shows.
  std::vector<float> expected(kRows);
  for (int cell = 0; cell < kCells; ++cell) {
    expected[cell / kWidth] += static_cast<float>(cells[cells[cell]]);
  }

  const Program program(R"(
      kernel void k(global float* sums, global const int* cells, int width) {
        global const int* row = cells + get_global_id(0) * width;
        float sum = 0;
        for (int j = 0; j < width; ++j) sum += cells[row[j]];
        sums[get_global_id(0)] = sum;
      })");
  const Buffer<int> buffer(cells);
  const auto run = [&] {
    const Buffer<float> sums(kRows);
    program.run("k", {.global = {kRows}}, sums, buffer, kWidth);
    return sums.read();
  };

  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(2);
  while (countOf(logSoFar(), "the candidate's code") == 0) {
    ASSERT_LT(std::chrono::steady_clock::now(), deadline) << "autotuning did not end";
    ASSERT_EQ(run(), expected);
  }
  EXPECT_EQ(run(), expected);
  EXPECT_EQ(variantsLoaded(), 2);
  EXPECT_EQ(countOf(logSoFar(), "autotuning"), 1);
}

TEST(Variants, GiveIdsPast32Bits) {
  constexpr cl_ulong kOffset = (cl_ulong{1} << 32) - 2;
  const Program program(R"(
      kernel void k(global ulong* out) {
        out[get_global_id(0) - get_global_offset(0)] = get_global_id(0);
      })");
  const Buffer<cl_ulong> out(3);
  program.run("k", {.global = {3}, .offset = {kOffset}}, out);
  EXPECT_EQ(out.read(), (std::vector{kOffset, kOffset + 1, kOffset + 2}));
}

TEST(Variants, ReachPast2GiB) {
  // Only the pages that are touched take memory.
  constexpr std::size_t kStep = std::size_t{1} << 26;
  constexpr std::size_t kItems = 40;
  if (info<cl_ulong>(clGetDeviceInfo, device(), CL_DEVICE_MAX_MEM_ALLOC_SIZE) < kStep * kItems) {
    GTEST_SKIP() << "the machine has too little memory";
  }
  const Program program(R"(
      kernel void k(global char* bytes, ulong step) {
        bytes[get_global_id(0) * step] = get_global_id(0);
      })");
  const auto buffer = create(clCreateBuffer, context(), 0, kStep * kItems, nullptr);
  program.run("k", {.global = {kItems}}, buffer, cl_ulong{kStep});

  char last = 0;
  check(clEnqueueReadBuffer(queue(), buffer, CL_TRUE, kStep * (kItems - 1), 1, &last, 0, nullptr,
                            nullptr));
  EXPECT_EQ(last, kItems - 1);
}

}  // namespace
}  // namespace heddle::test
