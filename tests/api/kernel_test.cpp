// Arguments, ranges and the sharing of a launch among threads.
#include <array>
#include <numeric>
#include <random>

#include "api/helpers.h"

namespace heddle::test {
namespace {

constexpr const char* kReverse = R"(
    kernel void k(global int* restrict values, local int* first, local int* second, const int add) {
      local int shared;
      const int id = get_local_id(0);
      if (id == 0) shared = add;
      first[id] = values[get_global_id(0)];
      second[id] = 1000;
      barrier(CLK_LOCAL_MEM_FENCE);
      values[get_global_id(0)] = first[get_local_size(0) - 1 - id] + second[0] + shared;
    })";

// The second kernel can tell how it is grouped, and the first cannot.
constexpr const char* kVisit = R"(
    kernel void tiled(global int* visits) { visits[get_global_linear_id()] += 1; }
    kernel void grouped(global int* visits) {
      visits[get_global_linear_id()] += get_local_linear_id() < 8192;
    })";

void expectEachItemRunsOnce() {
  const Program program(kVisit, "-cl-std=CL3.0");
  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed)

  for (int round = 0; round < 200; ++round) {
    const std::size_t dimensions = 1 + (random() % 3);
    const std::size_t largest = std::array{100'000, 400, 50}[dimensions - 1];
    Range range;
    for (std::size_t dimension = 0; dimension < dimensions; ++dimension) {
      range.global.push_back(1 + (random() % (1 + (random() % largest))));
      if (round % 3 != 0) range.local.push_back(1 + (random() % 20));
      if (round % 5 == 0) range.offset.push_back(random() % 1000);
    }

    const auto items =
        std::reduce(range.global.begin(), range.global.end(), std::size_t{1}, std::multiplies());
    const Buffer<int> visits(items);
    program.run(round % 2 == 0 ? "tiled" : "grouped", range, visits);
    ASSERT_TRUE(visits.read() == std::vector(items, 1)) << "round " << round;
  }
}

TEST(Kernel, EachItemRunsOnce) {
  expectEachItemRunsOnce();
}

TEST(Kernel, EachItemRunsOnceOn64Threads) {
  if (ranAlone({"HEDDLE_THREADS=64"})) return;
  expectEachItemRunsOnce();
}

TEST(Kernel, LocalArgumentsAndVariablesDoNotOverlap) {
  const Buffer<int> values(iota(6));
  const Kernel kernel = Program(kReverse).kernel("k").set(values, Local{12}, Local{12}, 100);
  kernel.run({.global = {6}, .local = {3}});
  EXPECT_EQ(values.read(), (std::vector{1102, 1101, 1100, 1105, 1104, 1103}));
  EXPECT_GE(info<cl_ulong>(clGetKernelWorkGroupInfo, kernel, device(), CL_KERNEL_LOCAL_MEM_SIZE),
            28);

  kernel.setArgument(1, Local{SIZE_MAX});
  EXPECT_EQ(codeOf([&] { kernel.run({.global = {6}, .local = {3}}); }), CL_OUT_OF_RESOURCES);
}

TEST(Kernel, AMaskedLoadStaysBeforeTheStoreThatFollowsIt) {
  const Program program(R"(
      kernel void k(global int* values, global int* old) {
        int last = 0;
        for (int step = 0; step <= get_local_id(0); step = 1) {
          last = values[get_global_id(0)];
          values[0] = 1;
        }
        *old = last;
      })");
  const Buffer<int> values(std::vector{7});
  const Buffer<int> old(1);
  program.run("k", {.global = {1}}, values, old);
  EXPECT_EQ(old.read(), std::vector{7});
}

TEST(Kernel, AnIndexWrapsWithinItsGroup) {
  if (ranAlone({"HEDDLE_SPECIALIZE=rival", std::string("HEDDLE_CPU=") + kInstructionSets[1]}))
    return;
  const Program program(R"(
      kernel void k(global const int* values, global int* rotated) {
        const uint at = get_global_id(0), own = get_local_id(0);
        rotated[at] = values[at - own + (own + 7) % 16];
      })");
  const Buffer<int> rotated(64);
  program.run("k", {.global = {64}, .local = {16}}, Buffer<int>(iota(80)), rotated);
  for (int at = 0; const int value : rotated.read()) {
    EXPECT_EQ(value, (at / 16 * 16) + ((at + 7) % 16));
    ++at;
  }
}

// The index leaves the loop, and so its guard. For the first lanes it is negative.
TEST(Kernel, AnIndexIsComputedBeforeItsGuard) {
  const Program program(R"(
      kernel void k(global const uchar* values, global int* sums, int shift, int steps) {
        const int at = get_local_id(0) + shift;
        int sum = 0;
        for (int step = 0; step < steps; ++step) {
          sum = sum * 2 + (at >= 0 ? values[at * 5] : 7);
        }
        sums[get_local_id(0)] = sum;
      })");
  std::vector<cl_uchar> values(250);
  std::iota(values.begin(), values.end(), 0);
  const Buffer<int> sums(64);
  program.run("k", {.global = {64}, .local = {64}}, Buffer<cl_uchar>(values), sums, -14, 3);
  for (int at = -14; const int sum : sums.read()) {
    EXPECT_EQ(sum, 7 * (at >= 0 ? at * 5 : 7)) << at;
    ++at;
  }
}

// Where all lanes have a large divisor, the quotient is estimated only once.
TEST(Kernel, DividesLongsExactlyAroundMultiplesOfTheDivisor) {
  std::mt19937_64 random(1);
  std::vector<cl_ulong> dividends;
  std::vector<cl_ulong> divisors;
  std::vector<cl_ulong> quotients;
  for (int bits = 12; bits < 64; ++bits) {
    for (int index = 0; index < 1024; ++index) {
      const cl_ulong divisor = (cl_ulong{1} << bits) + (random() >> (64 - bits) >> (index % bits));
      const cl_ulong multiple = ~(random() >> (index % 7)) / divisor * divisor;
      divisors.push_back(divisor);
      dividends.push_back(multiple + (index % 3) - 1);
      quotients.push_back(dividends.back() / divisor);
    }
  }

  const Buffer<cl_ulong> values(dividends);
  Program(
      "kernel void k(global ulong* x, global ulong* y) { x[get_global_id(0)] /= "
      "y[get_global_id(0)]; }")
      .run("k", {.global = {dividends.size()}}, values, Buffer<cl_ulong>(divisors));
  EXPECT_EQ(values.read(), quotients);
}

TEST(Kernel, LargePrivateMemoryLowersTheLargestGroup) {
  const Program program(R"(
      kernel void k(global int* values) {
        int table[1 << 16];
        table[values[0]] = get_local_id(0);
        barrier(CLK_GLOBAL_MEM_FENCE);
        if (get_local_id(0) == get_local_size(0) - 1) values[2] = table[values[1]];
      })");
  const Buffer<int> values({5, 5, 0});
  const Kernel kernel = program.kernel("k").set(values);
  const auto largest =
      info<std::size_t>(clGetKernelWorkGroupInfo, kernel, device(), CL_KERNEL_WORK_GROUP_SIZE);

  kernel.run({.global = {largest}, .local = {largest}});
  EXPECT_EQ(values.read()[2], largest - 1);
  EXPECT_EQ(codeOf([&] { kernel.run({.global = {8192}, .local = {8192}}); }), CL_OUT_OF_RESOURCES);
}

TEST(Kernel, ArgumentsAreChecked) {
  const Kernel kernel = Program(kReverse).kernel("k");
  const auto codeFor = [&](cl_uint index, const auto& value) {
    return codeOf([&] { kernel.setArgument(index, value); });
  };
  EXPECT_EQ(codeFor(4, 1), CL_INVALID_ARG_INDEX);
  EXPECT_EQ(codeFor(3, 1.0), CL_INVALID_ARG_SIZE);
  EXPECT_EQ(codeFor(3, Local{4}), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(codeFor(1, 1), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(codeFor(0, cl_ulong{0x1234}), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(codeOf([&] { kernel.run({.global = {1}}); }), CL_INVALID_KERNEL_ARGS);

  kernel.set(Buffer<int>(1), Local{4}, Local{4}, 1);
  EXPECT_EQ(codeOf([&] { kernel.run({.global = {1}}); }), CL_INVALID_KERNEL_ARGS);
  EXPECT_EQ(countOf(lastMessage(), "argument 0 (values) of kernel k has been released"), 1);
}

TEST(Kernel, ArgumentsAreDescribed) {
  const Kernel kernel = Program(kReverse, "-cl-kernel-arg-info").kernel("k");
  EXPECT_EQ(info<std::string>(clGetKernelArgInfo, kernel, 3, CL_KERNEL_ARG_NAME), "add");
  EXPECT_EQ(info<std::string>(clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_TYPE_NAME), "int*");
  EXPECT_EQ(info<cl_bitfield>(clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_TYPE_QUALIFIER),
            CL_KERNEL_ARG_TYPE_RESTRICT);
  EXPECT_EQ(info<cl_uint>(clGetKernelArgInfo, kernel, 1, CL_KERNEL_ARG_ADDRESS_QUALIFIER),
            CL_KERNEL_ARG_ADDRESS_LOCAL);
}

TEST(Kernel, LaunchesAndClonesKeepTheArgumentsOfTheirMoment) {
  const Program program("kernel void k(global int* out, int index) { out[index] = index; }");
  const Buffer<int> out(4);
  const auto gate = create(clCreateUserEvent, context());
  const Kernel kernel = program.kernel("k").set(out, 1);

  kernel.enqueue({.global = {1}}, queue(), {gate});
  const auto clone = create(clCloneKernel, kernel.set(out, 2));
  kernel.set(out, 3);
  check(clEnqueueTask(queue(), clone, 0, nullptr, nullptr));
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(out.read(), (std::vector{0, 1, 2, 0}));
}

TEST(Kernel, RangesAreChecked) {
  const Buffer<int> out(64);
  const Kernel kernel = Program(affineSource(3)).kernel("k").set(out);
  const auto codeFor = [&](const Range& range) { return codeOf([&] { kernel.run(range); }); };

  EXPECT_EQ(codeFor({.global = {1, 1, 1, 1}}), CL_INVALID_WORK_DIMENSION);
  EXPECT_EQ(codeFor({.global = {10}, .local = {3}}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(codeFor({.global = {10}, .local = {0}}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(codeFor({.global = {128, 128}, .local = {128, 128}}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(codeFor({.global = {1 << 20}, .local = {1 << 20}}), CL_INVALID_WORK_ITEM_SIZE);
  EXPECT_EQ(codeFor({.global = {2}, .offset = {SIZE_MAX}}), CL_INVALID_GLOBAL_OFFSET);
  EXPECT_EQ(codeFor({.global = {SIZE_MAX / 2, 4}}), CL_INVALID_GLOBAL_WORK_SIZE);
  EXPECT_EQ(codeFor({.global = {0}}), CL_SUCCESS);
  EXPECT_EQ(out.read(), std::vector(64, 0));
}

TEST(Kernel, TheSuggestedLocalSizeIsTheOneThatALaunchGets) {
  const Program program(R"(
      kernel void any(global ulong* size) { *size = get_local_size(0); }
      __attribute__((reqd_work_group_size(7, 1, 1)))
      kernel void seven(global ulong* size) { *size = get_local_size(0); })");
  const auto suggest =
      extension<clGetKernelSuggestedLocalWorkSizeKHR_fn>("clGetKernelSuggestedLocalWorkSizeKHR");
  const Buffer<cl_ulong> size(1);

  const Kernel kernel = program.kernel("any").set(size);
  for (const std::size_t global : {1, 138, 10'007, 1 << 16}) {
    std::size_t local = 0;
    check(suggest(queue(), kernel, 1, nullptr, &global, &local));
    kernel.run({.global = {global}});
    EXPECT_EQ(size.read()[0], local);
    EXPECT_EQ(global % local, 0);
  }

  program.run("seven", {.global = {70}}, size);
  EXPECT_EQ(size.read()[0], 7);
  EXPECT_EQ(codeOf([&] { program.run("seven", {.global = {70}, .local = {10}}, size); }),
            CL_INVALID_WORK_GROUP_SIZE);
}

TEST(Kernel, SubGroupQueriesAgreeWithTheKernel) {
  const Program program(R"(
      kernel void k(global ulong* out) {
        out[0] = get_max_sub_group_size();
        out[1] = get_num_sub_groups();
      })",
                        "-cl-std=CL3.0");
  const Buffer<cl_ulong> out(2);
  const Kernel kernel = program.kernel("k").set(out);
  const std::array<std::size_t, 2> local{25, 9};
  kernel.run({.global = {25, 9}, .local = {25, 9}});

  const auto query = [&](cl_kernel_sub_group_info name) {
    return info<std::size_t>(clGetKernelSubGroupInfo, kernel, device(), name, sizeof local, &local);
  };
  EXPECT_EQ(out.read()[0], query(CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE));
  EXPECT_EQ(out.read()[1], query(CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE));
}

}  // namespace
}  // namespace heddle::test
