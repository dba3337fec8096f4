// Local and private variables lie side by side in memory that the compiler lays out itself.
#include "answers/answers.h"

namespace heddle::test {
namespace {

using testing::Each;
using testing::ElementsAre;

TEST(GroupMemory, AStoreUnderAConditionSparesTheNextArray) {
  const auto input = tabulate(128, [](int index) { return index * 37 % 23; });
  const auto expected = tabulate(128, [&](int index) {
    const int value = input[(index & -64) + (input[index] & 1)];
    return (value > 10 ? 2000 : 1000) + value;
  });

  for (const std::string type : {"uchar", "short", "int"}) {
    const Program program(R"(
        kernel void k(global int* out, global const int* in) {
          local T sizes[2], values[2];
          const int l = get_local_id(0), x = in[get_global_id(0)];
          if (l < 2) {
            sizes[l] = 1;
            values[l] = x;
            if (x > 10) sizes[l] = 2;
          }
          barrier(CLK_LOCAL_MEM_FENCE);
          out[get_global_id(0)] = 1000 * sizes[x & 1] + values[x & 1];
        })",
                          "-DT=" + type);
    const Buffer<int> out(128);
    program.run("k", {.global = {128}, .local = {64}}, out, Buffer<int>(input));
    EXPECT_EQ(out.read(), expected) << type;
  }
}

TEST(GroupMemory, HasAnyAlignmentThatIsAskedFor) {
  const Program program(R"(
      kernel void k(global ulong* addresses, global int* values) {
        local char first[3];
        local int shared[64] __attribute__((aligned(4096)));
        int own[8] __attribute__((aligned(1024)));
        const int l = get_local_id(0);
        first[l % 3] = 0;
        for (int i = 0; i < 8; ++i) own[i] = l;
        shared[l] = l;
        addresses[2 * l] = (ulong)shared;
        addresses[2 * l + 1] = 4 * (ulong)own;
        barrier(CLK_LOCAL_MEM_FENCE);
        values[l] = shared[63 - l] + own[values[l]] + first[0];
      })");
  const Buffer<cl_ulong> addresses(128);
  const Buffer<int> values(64);
  program.run("k", {.global = {64}, .local = {64}}, addresses, values);
  for (const cl_ulong address : addresses.read()) {
    EXPECT_EQ(address % 4096, 0);
  }
  EXPECT_THAT(values.read(), Each(63));
}

TEST(GroupMemory, IncludesThePointerPastItsLastArray) {
  const Program program(R"(
      kernel void k(global int* out) {
        local int shared[64];
        int own[1024];
        int* ends[] = {shared + 64, own + 1024};
        out[0] = to_local(ends[out[0]]) != NULL;
        out[1] = to_private(ends[out[1]]) != NULL;
        out[2] = to_global(ends[out[2]]) != NULL;
      })",
                        kOpenCl3);
  const Buffer<int> out({0, 1, 0});
  program.run("k", {.global = {1}}, out);
  EXPECT_THAT(out.read(), ElementsAre(1, 1, 0));
}

// OpenCL C has no such type, but LLVM makes them of small structs, and SPIR may hold them.
TEST(GroupMemory, DoesNotStartAtNull) {
  const Buffer<int> out(2);
  Program(R"(kernel void k(global int* out) {
    local int first[4];
    local int* volatile kept = first;
    int* volatile widened = kept;
    out[0] = kept != NULL;
    out[1] = widened != NULL;
  })",
          kOpenCl3)
      .run("k", {.global = {1}}, out);
  EXPECT_THAT(out.read(), testing::Each(1));
}

TEST(GroupMemory, HoldsLanesOfOddWidths) {
  const Program program(R"(
      typedef unsigned _BitInt(40) Odd;
      kernel void k(global ulong* values) {
        const Odd x = values[get_global_id(0)];
        values[get_global_id(0)] = (x * x) / (x >> 7);
        sub_group_barrier(0);  // Rules out scalar code.
      })",
                        kOpenCl3);
  const auto input = tabulate(64, [](cl_ulong index) { return (index + 1) * 9'999'999'967; });
  const Buffer<cl_ulong> values(input);
  program.run("k", {.global = {64}}, values);
  EXPECT_EQ(values.read(), tabulate(64, [&](int i) {
              return input[i] * input[i] % (1UL << 40) / (input[i] >> 7);
            }));
}

TEST(LocalArrays, ThatLieSideBySideAreNotOne) {
  for (const std::string left :
       {"id ? tile + id - 1 : &carry", "id ? both[1] + id - 1 : both[0]"}) {
    const Buffer<int> values(tabulate(8, [](int id) { return id + 1; }));
    Program(R"(
      __attribute__((reqd_work_group_size(8, 1, 1))) kernel void k(global int* values) {
        local int carry, tile[8];
        local int* local both[2];
        const int id = get_local_id(0);
        if (id == 0) { carry = -1; both[0] = &carry; both[1] = tile; }
        tile[id] = values[id];
        barrier(CLK_LOCAL_MEM_FENCE);
        local int* left = )" +
            left + R"(;
        const int before = *left;
        barrier(CLK_LOCAL_MEM_FENCE);
        tile[id] = values[id] * 10;
        barrier(CLK_LOCAL_MEM_FENCE);
        values[id] = *left - before;
      })")
        .run("k", {.global = {8}, .local = {8}}, values);
    EXPECT_EQ(values.read(), tabulate(8, [](int id) { return 9 * id; })) << left;
  }
}

}  // namespace
}  // namespace heddle::test
