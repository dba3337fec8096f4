// Packets run one after another, so what looks the same for all of them may not be.
#include <numeric>

#include "answers/answers.h"

namespace heddle::test {
namespace {

using testing::Each;
using testing::UnorderedElementsAreArray;

constexpr int kSize = 256;

// Runs `step` between two barriers in one group, and returns what each work-item left in `mine`.
std::vector<int> keptAcrossBarrier(const std::string& step) {
  const Program program(R"(
      int variable;
      kernel void k(global int* out, global int* cell) {
        local int count;
        local uchar flag;
        const int l = get_local_id(0);
        int mine = 0;
        if (l == 0) count = 0, flag = variable = 5 + *cell;
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        )" + step + R"(
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        out[l] = mine;
        if (l == 0) *cell = count + flag;
      })",
                        kOpenCl3);
  const Buffer<int> out(kSize);
  program.run("k", {.global = {kSize}, .local = {kSize}}, out, Buffer<int>(1));
  return out.read();
}

int sumOf(const std::vector<int>& values) {
  return std::reduce(values.begin(), values.end());
}

TEST(AcrossABarrier, TicketsStayDifferent) {
  const auto tickets = tabulate(kSize, std::identity());
  for (const std::string counter : {"&count", "cell"}) {
    EXPECT_THAT(keptAcrossBarrier("mine = atomic_inc(" + counter + ");"),
                UnorderedElementsAreArray(tickets));
  }
}

TEST(AcrossABarrier, OneWorkItemHasWonAnExchange) {
  EXPECT_EQ(sumOf(keptAcrossBarrier("mine = atomic_cmpxchg(&count, 0, 1) == 0;")), 1);
  EXPECT_EQ(sumOf(keptAcrossBarrier("mine = atomic_xchg(&count, 1) == 0;")), 1);
}

TEST(AcrossABarrier, EachJobOfAQueueWasTakenOnce) {
  EXPECT_EQ(sumOf(keptAcrossBarrier("while (atomic_inc(&count) < 1000) ++mine;")), 1000);
}

TEST(AcrossABarrier, AnAtomicLoadKeepsWhatItSaw) {
  EXPECT_THAT(keptAcrossBarrier(R"(
      const int seen = atomic_load((global atomic_int*)cell), old = atomic_inc(cell);
      barrier(CLK_LOCAL_MEM_FENCE);
      mine = seen <= old;)"),
              Each(1));
}

// LLVM loads these in every work-item, since they can always be read.
TEST(AcrossABarrier, AValueThatOneWorkItemOverwroteIsStillTheOldOne) {
  for (const std::string name : {"flag", "variable"}) {
    EXPECT_EQ(keptAcrossBarrier("\n#define NAME " + name + R"(
        if (l == 0) mine = NAME;
        for (int i = l; i < 1; i += get_local_size(0)) NAME = 9;)"),
              tabulate(kSize, [](int l) { return l == 0 ? 5 : 0; }));
  }
}

TEST(AcrossABarrier, AComponentThatWasOverwrittenIsStillTheOldOne) {
  for (const std::string step :
       {"old = (*p)[l]; (*p)[l] = -1;", "old = (*p)[l < n ? l : one()]; (*p)[l] = -1;",
        "if (l == 0) old = p->s0, p->s0 = -1; else if (l == 15) old = p->sf; else old = l + 1;"}) {
    const Program program(R"(
        int one() { return 1; }
        kernel void k(global int* out, global int16* p, int n) {
          const int l = get_local_id(0);
          int old;
          )" + step + R"(
          barrier(CLK_GLOBAL_MEM_FENCE);
          out[l] = old;
        })");
    const auto before = tabulate(16, [](int l) { return l + 1; });
    const Buffer<int> out(16);
    program.run("k", {.global = {16}, .local = {16}}, out, Buffer<int>(before), 16);
    EXPECT_EQ(out.read(), before) << step;
  }
}

TEST(AcrossABarrier, SoIsAComponentOfASwizzle) {
  const Program program(R"(
      kernel void k(global int* out, global int4* p) {
        const int l = get_local_id(1);
        const int old = p->wz[l & 1];
        (*p)[3 - l] = -1;
        barrier(CLK_GLOBAL_MEM_FENCE);
        out[l] = old;
      })");
  const Buffer<int> out(2);
  program.run("k", {.global = {1, 2}, .local = {1, 2}}, out, Buffer<int>{0, 1, 2, 3});
  EXPECT_EQ(out.read(), (std::vector{3, 2}));
}

TEST(AcrossABarrier, WorkItemsThatContinueMeetTheOthers) {
  const std::string job = R"(
      barrier(CLK_LOCAL_MEM_FENCE);
      const int j = job;
      if (j >= 32) break;
      tile[l] = j + l;
      barrier(CLK_LOCAL_MEM_FENCE);
      if (l != 63) continue;
      out[j] = tile[0] + tile[1] + tile[63] + EXTRA;
    }})";
  const std::string queue = "while (1) { if (l == 0) job = atomic_inc(next);";
  const std::string jump = R"(
      bool draws = l == 0;
      goto refill;
      while (1) { if (l % 2 == 0) { refill: if (draws) job = atomic_inc(next); })";
  for (const auto& [loop, extra] : {std::pair{queue, "0"},
                                    {queue, "get_sub_group_id()/64"},
                                    {jump, "0"},
                                    {jump, "get_sub_group_id()/64"},
                                    {jump, "get_sub_group_local_id()/64"}}) {
    std::string source = R"(
        kernel void k(global int* out, global int* next) {
          local int job, tile[64];
          const int l = get_local_id(0);)";
    source += loop + job;
    const Buffer<int> out(32);
    Program(source, std::string("-cl-std=CL3.0 -DEXTRA=") + extra)
        .run("k", {.global = {128}, .local = {64}}, out, Buffer<int>{0});
    EXPECT_EQ(out.read(), tabulate(32, [](int j) { return (3 * j) + 64; })) << loop << extra;
  }
}

TEST(AcrossABarrier, WorkItemsMeetThoughSomeGoRoundFirst) {
  const std::string meet =
      "barrier(CLK_LOCAL_MEM_FENCE); sum += tile[63 - l]; barrier(CLK_LOCAL_MEM_FENCE);";
  for (const std::string& loop :
       {"if (odd) goto middle; do { ++tile[l]; middle: " + meet + " } while (++round < n);",
        "int left = !odd; top: if (left) { ++tile[l]; --left; goto top; } " + meet +
            " left = 1; if (++round < n) goto top;"}) {
    for (const std::string extra : {"0", "get_sub_group_local_id()/64"}) {
      const Buffer<int> values(tabulate(64, [](int l) { return l % 2; }));
      Program(R"(
        kernel void k(global int* values, int n) {
          local int tile[64];
          const int l = get_local_id(0), odd = values[l];
          int sum = 0, round = 0;
          tile[l] = 0;)" +
                  loop + "values[l] = sum + EXTRA; }",
              kOpenCl3 + (" -DEXTRA=" + extra))
          .run("k", {.global = {64}, .local = {64}}, values, 3);
      EXPECT_EQ(values.read(), tabulate(64, [](int l) { return l % 2 != 0 ? 6 : 3; }))
          << loop << extra;
    }
  }
}

TEST(Loops, KeepACountForEachWorkItemThoughOthersContinue) {
  const auto value = [](int index) { return index * index % 7; };
  const Buffer<int> sums(64);
  Program(R"(kernel void k(global int* sums, global const int* values, global int* skips, int n) {
    int sum = 0, found = 0;
    _Pragma("unroll 1") for (int i = get_global_id(0);; ++i) {
      if (values[i] > 1) { ++skips[get_global_id(0)]; continue; }
      sum += i;
      if (++found >= n) break;
    }
    sums[get_global_id(0)] = sum;
  })")
      .run("k", {.global = {64}}, sums, Buffer<int>(tabulate(128, value)), Buffer<int>(64), 5);
  EXPECT_EQ(sums.read(), tabulate(64, [&](int index) {
              int sum = 0;
              for (int found = 0; found < 5; ++index) {
                if (value(index) > 1) continue;
                sum += index;
                ++found;
              }
              return sum;
            }));
}

TEST(SubGroups, MeetAfterAnInnerLoopThatBeginsTheOuterOne) {
  const Buffer<int> state(tabulate(256, [](int index) { return index < 64 ? 5 * index : 0; }));
  const Buffer<int> width(1);
  Program(R"(kernel void k(global int* state, global int* width, int size, int parts) {
    global int *x = state + get_global_id(0), *steps = x + 64, *sum = x + 128, *round = x + 192;
    *width = get_max_sub_group_size();
    while (*round < 3) {
      if (size / parts < 2) { *steps = 0; break; }
      do { ++*x; ++*steps; } while (*x % 4 != 0);
      *sum += sub_group_reduce_add(*x);
      ++*round;
    }
    *steps = 0;
  })",
          kOpenCl3)
      .run("k", {.global = {64}, .local = {64}}, state, width, 64, 4);

  const int lanes = width.read().front();
  const std::vector<int> found = state.read();
  EXPECT_EQ(std::vector(&found[128], &found[192]), tabulate(64, [&](int item) {
              int sum = 0;
              for (int lane = 0; lane < lanes; ++lane) {
                sum += (3 * (5 * (item - (item % lanes) + lane) / 4 * 4)) + 4 + 8 + 12;
              }
              return sum;
            }));
}

TEST(AcrossABarrier, ALongRunOfScansIsNotCutWithinOne) {
  constexpr int kScans = 70;
  std::string source = "kernel void k(global uint* v) { uint x = v[get_local_id(0)];";
  auto expected = tabulate(64, [](unsigned index) { return index; });
  const Buffer<unsigned> values(expected);
  for (int scan = 0; scan < kScans; ++scan) {
    source += "x = work_group_scan_inclusive_add(x);";
    std::partial_sum(expected.begin(), expected.end(), expected.begin());
  }
  Program(source + "v[get_local_id(0)] = x; }", kOpenCl3)
      .run("k", {.global = {64}, .local = {64}}, values);
  EXPECT_EQ(values.read(), expected);
}

TEST(SubGroups, StayInOneIterationWhereABarrierMayBeBypassed) {
  const auto isTaken = [](int index) { return int{index / 64 % 3 == 1 || index * 7 % 5 < 2}; };
  const Buffer<int> sums(128);
  Program(R"(kernel void k(global int* sums, global int* taken, global int* waits, int n) {
    const int id = get_local_id(0);
    int sum = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < n; ++i) {
      sum += sub_group_reduce_add(1);
      if (taken[i * 64 + id]) {
        if (waits[i]) barrier(CLK_LOCAL_MEM_FENCE);
        sums[64 + id] += 1;
      }
    }
    sums[id] = sum - n * get_sub_group_size();
  })",
          kOpenCl3)
      .run("k", {.global = {64}, .local = {64}}, sums, Buffer<int>(tabulate(6 * 64, isTaken)),
           Buffer<int>{0, 1, 0, 0, 1, 0}, 6);
  EXPECT_EQ(sums.read(), tabulate(128, [&](int index) {
              int count = 0;
              for (int round = 0; round < 6 && index >= 64; ++round) {
                count += isTaken((round * 64) + index - 64);
              }
              return count;
            }));
}

TEST(SubGroups, ThatAreNotFullKeepNegativeZeroAndNan) {
  const Buffer<int> kept(3);
  Program(R"(kernel void k(global int* kept, float zero, float missing) {
    kept[get_global_id(0)] = signbit(sub_group_reduce_add(zero)) + isnan(sub_group_reduce_max(missing)) +
                             signbit(sub_group_scan_inclusive_add(zero));
  })",
          kOpenCl3)
      .run("k", {.global = {3}, .local = {3}}, kept, -0.0F,
           std::numeric_limits<float>::quiet_NaN());
  EXPECT_EQ(kept.read(), std::vector(3, 3));
}

TEST(DivergentLoops, CountForEachWorkItemBesideAReturnOrAGoto) {
  const auto value = [](int index) { return index * index / 7 % 5; };
  const auto fifthOdd = [&](int item) {
    int index = item * 64;
    for (int found = 0; value(index) % 2 == 0 || ++found < 5;)
      ++index;
    return index;
  };
  for (const std::string loop : {R"(
           for (;; ++r) {
             if (in[r] < 0) return;
             if (in[r] & 1 && ++found == n) break;
             atomic_inc(seen + in[r]);
           })",
                                 R"(
           if (get_global_id(0) & 1) goto middle;
           --r;
           for (;;) {
             seen[++r] = 1;
           middle:
             if (in[r] % 2 == 0) continue;
             if (++found >= n) break;
           })"}) {
    const Buffer<int> out(64);
    Program(
        "kernel void k(global int* out, global const int* in, global int* seen, int n) {"
        "  int r = get_global_id(0) * 64, found = 0;" +
        loop + "out[get_global_id(0)] = r; }")
        .run("k", {.global = {64}}, out, Buffer<int>(tabulate(64 * 64, value)),
             Buffer<int>(64 * 64), 5);
    EXPECT_EQ(out.read(), tabulate(64, fifthOdd)) << loop;
  }
}

TEST(SubGroups, MeetAgainAfterALoop) {
  for (const std::string steps : {
           "retry(count); x = sub_group_shuffle_xor(x, 1u);",
           R"(int i = 0;
              for (; i < n + 5; ++i) if (out[256 + i] == x % 4) break;
              if (i < n + 5) x = sub_group_shuffle_xor(x, 1u);)",
           "if (x % 3) retry(count); if (n > 0) x = sub_group_shuffle_xor(x, 1u);",
           "for (int i = 0; i < n; ++i) { x = sub_group_shuffle_xor(x, 1u); retry(count); }",
           "if (x & 2) { retry(count); x = sub_group_shuffle_xor(x, 1u); } else x ^= 1;",
           "atomic_fetch_max((global atomic_float*)count, x); x = sub_group_shuffle_xor(x, 1u);",
       }) {
    const Buffer<int> out(tabulate(264, [](int index) { return index % 4; }));
    Program(R"(
      void retry(global atomic_int* count) {
        for (int old = 0; !atomic_compare_exchange_weak(count, &old, old + 1);) {}
      }
      kernel void k(global int* out, global atomic_int* count, int n) {
        int x = get_global_id(0);)" +
                steps + "out[get_global_id(0)] = x; }",
            kOpenCl3)
        .run("k", {.global = {256}, .local = {64}}, out, Buffer<int>(1), 3);
    EXPECT_EQ(out.read(),
              tabulate(264, [](int index) { return index < 256 ? index ^ 1 : index % 4; }))
        << steps;
  }
}

TEST(Barriers, MeetAfterALoopThatLlvmMergesWithTheirOwn) {
  const Buffer<int> out(32);
  Program(R"(
    kernel void k(global int* out, global int* in, int n) {
      local int shared[32];
      const int id = get_local_id(0), used = (id + n) & 1 ? 5 : 10;
      int slots[4] = {in[id], in[id + 1], in[id + 2], in[id + 3]}, cursors[2];
      for (int j = 0; j < 2; ++j) cursors[j] = -1;
      if (n > 0) while (n > 1) {
        do { if (++cursors[0] == 4) return; } while (!(used >> cursors[0] & 1));
        shared[id] = slots[cursors[0]];
        barrier(CLK_LOCAL_MEM_FENCE);
        out[id] = out[id] * 100 + shared[id ^ 1];
        barrier(CLK_LOCAL_MEM_FENCE);
      }
    })")
      .run("k", {.global = {32}, .local = {32}}, out, Buffer(tabulate(40, std::identity())), 5);
  EXPECT_EQ(out.read(), tabulate(32, [](int id) {
              const int first = (id ^ 1) + ((id ^ 1) % 2);
              return (first * 100) + first + 2;
            }));
}

}  // namespace
}  // namespace heddle::test
