// Code that is compiled again for what is known about a launch.
#include <atomic>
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

TEST(Variants, StreamRecordsOfAnyLengthToAnyAddress) {
  if (ranAlone({"HEDDLE_SPECIALIZE=eager"})) return;
  constexpr int kWords = 12'000'000;
  const Buffer<int> in(iota(kWords));
  for (const auto [fields, skipped] : {std::pair{1, 0}, {3, 0}, {3, 1}, {4, 0}, {7, 0}}) {
    const Program program(R"(
        kernel void k(global int* out, global const int* in, int records, int skipped) {
          const int i = get_global_id(0);
          if (i >= records) return;
          for (int f = 0; f < FIELDS; ++f) out[skipped + i * FIELDS + f] = in[i * FIELDS + f] + f;
        })",
                          "-D FIELDS=" + std::to_string(fields));
    const int records = (kWords / fields) - 5;
    std::vector<int> expected(kWords, -1);
    const Buffer<int> out(expected);
    program.run("k", {.global = {std::size_t(kWords / fields)}}, out, in, records, skipped);

    for (int word = 0; word < records * fields; ++word) {
      expected[skipped + word] = word + (word % fields);
    }
    EXPECT_TRUE(out.read() == expected) << fields << " fields after " << skipped;
  }
}

TEST(Variants, StreamTranspositionsToAnyAddress) {
  if (ranAlone({"HEDDLE_SPECIALIZE=eager"})) return;
  constexpr int kWidth = 3003;
  constexpr int kPitch = 2000;
  constexpr int kHeight = kPitch - 7;
  const Program program(R"(
      kernel void direct(global int* out, global const int* in, int width, int height, int pitch,
                         int skipped) {
        const int x = get_global_id(0), y = get_global_id(1);
        if (x < width && y < height) out[skipped + x * pitch + y] = in[y * width + x];
      }
      kernel void tiled(global int* out, global const int* in, int width, int height, int pitch,
                        int skipped) {
        local int tile[16][17];
        const int lx = get_local_id(0), ly = get_local_id(1);
        int x = get_global_id(0), y = get_global_id(1);
        if (x < width && y < height) tile[ly][lx] = in[y * width + x];
        barrier(CLK_LOCAL_MEM_FENCE);

        x += ly - lx;
        y += lx - ly;
        if (x < width && y < height) out[skipped + x * pitch + y] = tile[lx][ly];
      })");
  const Buffer<int> in(iota(kWidth * kHeight));

  for (const int skipped : {0, 3}) {
    const std::vector<int> blank(std::size_t{kWidth} * kPitch, -1);
    std::vector<int> expected = blank;
    for (int word = 0; word < kWidth * kHeight; ++word) {
      expected[skipped + (word % kWidth * kPitch) + (word / kWidth)] = word;
    }
    for (const char* kernel : {"direct", "tiled"}) {
      const Buffer<int> out(blank);
      program.run(kernel, {.global = {3008, kPitch}, .local = {16, 16}}, out, in, kWidth, kHeight,
                  kPitch, skipped);
      EXPECT_TRUE(out.read() == expected) << kernel << " after " << skipped;
    }
  }
}

TEST(Variants, ReadColumnsOfLocalMemoryWhereOtherLanesPointOutsideIt) {
  if (ranAlone({"HEDDLE_SPECIALIZE=eager"})) return;
  for (const std::string type : {"uchar", "int", "double"}) {
    for (const auto [rows, pitch] : {std::pair{16, 17}, {5, 5}, {16, 128}, {8, 2000}}) {
      const Program program(R"(
          kernel void k(global int* out, uint skipped) {
            local TYPE tile[16][PITCH];
            const uint x = get_local_id(0), y = get_local_id(1);
            tile[x][y] = x * 16 + y;
            barrier(CLK_LOCAL_MEM_FENCE);
            if (x >= skipped + y % 2) out[y * 16 + x] = tile[x - skipped][y];
          })",
                            "-D TYPE=" + type + " -D PITCH=" + std::to_string(pitch));
      constexpr int kSkipped = 11;
      std::vector<int> expected(256, -1);
      const Buffer<int> out(expected);
      const std::size_t height = rows;
      program.run("k", {.global = {16, height}, .local = {16, height}}, out, kSkipped);

      for (int y = 0; y < rows; ++y) {
        for (int x = kSkipped + (y % 2); x < 16; ++x) {
          expected[(y * 16) + x] = ((x - kSkipped) * 16) + y;
        }
      }
      EXPECT_EQ(out.read(), expected) << type << " in rows of " << pitch;
    }
  }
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
