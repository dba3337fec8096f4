// Work-items that wait for others of their group, which one thread runs.
#include <gtest/gtest.h>

#include <cstdlib>
#include <numeric>

#include "support/opencl.h"

namespace heddle::test {
namespace {

constexpr int kItems = 128;
const Range kOneGroup{.global = {kItems}, .local = {kItems}};

std::vector<int> run(const std::string& statements, const std::string& options = "") {
  const Program program(
      "kernel void k(global int* out, volatile global atomic_int* turn) {"
      "  const int id = get_global_id(0), last = get_global_size(0) - 1;" +
          statements + "}",
      "-cl-std=CL3.0 " + options);
  const Buffer<int> out(kItems, -1);
  program.run("k", kOneGroup, out, Buffer<int>{0});
  return out.read();
}

std::vector<int> descending() {
  std::vector<int> values(kItems);
  std::iota(values.rbegin(), values.rend(), 0);
  return values;
}

TEST(Waiting, EachWorkItemForTheNext) {
  EXPECT_EQ(run(R"(
    while (atomic_load(turn) != last - id) {}
    out[id] = atomic_fetch_add(turn, 1);)"),
            descending());
}

TEST(Waiting, InCodeForADebugger) {
  EXPECT_EQ(run(R"(
    for (int seen = -1; seen != last - id;) seen = atomic_load(turn);
    out[id] = atomic_fetch_add(turn, 1);)",
                "-g"),
            descending());
}

TEST(Waiting, InDifferentLoops) {
  EXPECT_EQ(run(R"(
    if (id % 2 == 0) {
      while (atomic_load(turn) != last - id) {}
    } else {
      while (atomic_fetch_or(turn, 0) < last - id) out[id] = 0;
    }
    out[id] = atomic_fetch_add(turn, 1);)"),
            descending());
}

TEST(Waiting, WithAnyAtomicAndWithABound) {
  for (const std::string wait :
       {"while (atomic_fetch_add(turn, -1) <= 0) atomic_fetch_add(turn, 1);",
        "while (atomic_fetch_add(turn, last / 1000) == 0) {}",
        "while (atomic_fetch_add(turn, 2) % 2 == 0) {}",
        "for (int e = 0; !atomic_compare_exchange_strong(turn, &e, e) || e == 0;) {}",
        "while (atomic_cmpxchg((volatile global int*)turn, get_local_size(1), 2) != 1) {}",
        "for (int tries = 0; atomic_load(turn) == 0; ++tries) if (tries == 10) return;",
        R"(bool done = false;
              for (int tries = 0; tries < last * 1000 && !done; ++tries) {
                if (atomic_exchange(turn, 0) == 1) { out[1] = 0; done = true; }
              }
              if (!done) return;)"}) {
    const std::string statements = R"(
      if (get_local_id(0) == last) atomic_fetch_add(turn, 1);
      if (id == 0) {)" + wait + "out[0] = 1; }";
    EXPECT_EQ(run(statements)[0], 1) << wait;
  }
}

// Each of these looks like a retry, a ticket or no loop at all.
TEST(Waiting, InDisguise) {
  for (const std::string wait :
       {"while (atomic_cmpxchg((volatile global int*)turn, -out[1], 2) != 1) {}",
        R"(for (int round = 0; round < last / 100;) {
                int e = round + 1;
                if (atomic_compare_exchange_strong(turn, &e, 2)) ++round;
              })",
        "for (int e = 1; !atomic_compare_exchange_strong(turn, &e, 2);) e = (e & ~255) | 1;",
        R"(int old, seen = 0;
              do {
                old = seen;
                seen = atomic_cmpxchg((volatile global int*)turn, old, old | 256);
              } while (seen != old || (old & 1) == 0);)",
        R"(int seen[8];
              do {
                for (int i = 0; i <= last / 100; ++i) seen[i] = atomic_load(turn);
              } while (seen[last / 100] == 0);)",
        R"(if (last > 500) goto second;
              first: if (atomic_load(turn) == 1) goto done;
              second: if (atomic_load(turn) != 1) goto first;
              done:;)",
        "for (int e = 0; !atomic_compare_exchange_strong(turn, &e, max(e - 1, 0)) || e <= 0;) {}",
        R"(do {
                out[1] = atomic_load(turn);
                mem_fence(CLK_GLOBAL_MEM_FENCE);
              } while (out[1] != 1);)",
        R"(for (int old = 0;;) {
                const int wanted = max(old - 1, 0);
                const int found = atomic_cmpxchg((volatile global int*)turn, old, wanted);
                if (found == old && wanted != old) break;
                old = found;
              })",
        "for (int e = 0; !atomic_compare_exchange_strong(turn, &e, e * 2) || (float)e < 1;) {}",
        R"(do {
                for (int i = 0; i <= last / 100; ++i) out[1 + i] = atomic_load(turn);
              } while (out[1 + last / 100] == 0);)",
        "int seen; do out[1] = seen = atomic_fetch_add(turn, last / 1000); while (seen != 1);"}) {
    const std::string statements = R"(
      if (get_local_id(0) == last) atomic_fetch_add(turn, 1);
      if (id == 0) {)" + wait + "out[0] = 1; }";
    EXPECT_EQ(run(statements)[0], 1) << wait;
  }
}

TEST(Waiting, EachSubGroupForTheNextBetweenBarriers) {
  EXPECT_EQ(run(R"(
    local atomic_int done;
    if (id == 0) atomic_init(&done, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    int before = 0;
    if (get_sub_group_local_id() == 0) {
      while (atomic_load(&done) != last + 1 - id - get_sub_group_size()) {}
      before = atomic_fetch_add(&done, get_sub_group_size());
    }
    before = sub_group_broadcast(before, 0) + get_sub_group_size() - 1 - get_sub_group_local_id();
    barrier(CLK_LOCAL_MEM_FENCE);
    out[id] = before + last + 1 - atomic_load(&done);)"),
            descending());
}

TEST(Waiting, WithACopyOfAVolatileStruct) {
  if (std::getenv("HEDDLE_CHECK") != nullptr) GTEST_SKIP() << "strictly, this is a data race";
  EXPECT_EQ(run(R"(
    if (id == last) atomic_fetch_add(turn, 1);
    if (id == 0) {
      struct Copy { int words[1]; } copy;
      do copy = *(volatile global struct Copy*)turn; while (copy.words[last / 1000] == 0);
      out[0] = 1;
    })")[0],
            1);
}

TEST(Waiting, WhenTheValueTravelsThroughPrivateMemory) {
  for (const std::string loop : {
           "do { a.v[n] = atomic_load(turn); b = a; } while (b.v[n & 3] == 0);",
           "do (n & 1 ? a.v : b.v)[n] = atomic_load(turn); while ((a.v[0] | b.v[0]) == 0);",
           "int* both[] = {a.v, b.v}; do both[n & 1][n] = atomic_load(turn); while (!a.v[0]);",
       }) {
    EXPECT_EQ(run(R"(
      const int n = last / 1000;
      struct { int v[4]; } a = {}, b = {};
      if (id == last) atomic_fetch_add(turn, 1);
      if (id == 0) { )" +
                  loop + " out[0] = 1; }")[0],
              1)
        << loop;
  }
}

TEST(Waiting, WithWhatLooksLikeARetryOrATicket) {
  for (const std::string loop : {
           "int seen = 0; while (atomic_compare_exchange_strong(turn, &seen, 0)) {}",
           R"(for (int old = 0; (old & 1) == 0;) {
                old = 0;
                while (!atomic_compare_exchange_weak(turn, &old, old | 2)) {}
              })",
           R"(while (true) {
                const int left = atomic_fetch_sub(turn + 1 + out[1], 1);
                if (left > 0) { out[2] = left; break; }
                atomic_fetch_add(turn + 1 + out[1], 1);
              })",
           R"(for (int old = 0, least = last / 1000 + 1;;) {
                const int seen = atomic_cmpxchg((volatile global int*)turn, old, min(old, least));
                if (seen == old && old >= least) break;
                old = seen;
              })",
           R"(int old = 0, seen;
              do old = atomic_cmpxchg((volatile global int*)turn, seen = old, 0);
              while (old != seen || old <= 0);)",
           "while ((atomic_fetch_add((global atomic_uint*)turn, 1 << 16) & 255) <= last / 1000) {}",
       }) {
    EXPECT_EQ(run("if (get_local_id(0) == last) atomic_fetch_add(turn, 1); if (id == 0) {" + loop +
                  " out[0] = 1; }")[0],
              1)
        << loop;
  }
}

TEST(Waiting, WithItsFlagInMemory) {
  for (const std::string loop : {
           "do *done = atomic_fetch_add(turn, 2) & 1; while (!*done);",
           "do atomic_or(done, atomic_load(turn)); while (!*done);",
           "for (ulong i = 0; i < 1UL << 62 && !*done; ++i) if (atomic_load(turn)) *done = 1;",
           R"(while (!*done) {
                if (atomic_fetch_sub(turn, 1) > 0) *done = 1; else atomic_fetch_add(turn, 1);
              })",
       }) {
    EXPECT_EQ(run("global int* done = out; if (get_local_id(0) == last) atomic_fetch_add(turn, 1);"
                  "if (id == 0) { *done = 0;" +
                  loop + "}")[0],
              1)
        << loop;
  }
}

TEST(Waiting, ForALockInTheTopBit) {
  EXPECT_EQ(run(R"(
    float x = id;
    for (int i = 0; i < 100; ++i) x = sin(x) + 1;
    int old = 0;
    while (!atomic_compare_exchange_strong(turn, &old, old | INT_MIN) || (old & INT_MIN) != 0) {}
    out[0] += x > 0;
    atomic_fetch_and(turn, INT_MAX);)")[0],
            kItems - 1);
}

TEST(Waiting, InALoopWhoseBarrierNeverRuns) {
  EXPECT_EQ(run(R"(
    while (atomic_load(turn) != last - id) {
      if (get_work_dim() > 1) barrier(CLK_GLOBAL_MEM_FENCE);
    }
    out[id] = atomic_fetch_add(turn, 1);)"),
            descending());
}

TEST(Waiting, LeavesGroupFunctionsInOrder) {
  EXPECT_EQ(run(R"(
    if (id == last) atomic_store(turn, 1);
    if (id == 0) while (atomic_load(turn) == 0) {}
    out[id] = last - work_group_scan_exclusive_add(1);)"),
            descending());
}

TEST(Waiting, ForAPacketFromItsOwnGroup) {
  const Program program(R"(
    kernel void k(global int* out, read_only pipe int from, write_only pipe int to) {
      int packet = 7;
      if (get_global_id(0) == get_global_size(0) - 1) write_pipe(to, &packet);
      if (get_global_id(0) == 0) while (read_pipe(from, out) != 0) {}
    })",
                        "-cl-std=CL3.0");
  const auto pipe = create(clCreatePipe, context(), 0, sizeof(int), 1, nullptr);
  const Buffer<int> out{0};
  program.run("k", kOneGroup, out, pipe, pipe);
  EXPECT_EQ(out.read(), std::vector{7});
}

TEST(Waiting, ForAConditionUnderALock) {
  EXPECT_EQ(run(R"(
    if (id != 0 && id != last) return;
    while (atomic_exchange(turn, 1)) {}
    if (id == last) out[1] = 7;
    while (out[1] < 0) {
      atomic_store(turn, 0);
      while (atomic_exchange(turn, 1)) {}
    }
    out[0] += out[1];
    atomic_store(turn, 0);)")[0],
            13);
}

TEST(Waiting, ForAnotherSubGroupWithWhatMightBeWork) {
  for (const std::string loop : {
           R"(for (int old = 5, seen; (seen = atomic_cmpxchg(plain, old, old + 1)) != old;) {
                old = seen < 1 ? old : seen;
              })",
           "for (uint t; ((t = atomic_add(plain, 2)) & 1) == 0;) out[1 + t / 2 % 4] = 0;",
           R"(int e = 0;
              while (sub_group_non_uniform_all(atomic_compare_exchange_strong(turn, &e, 0))) {})",
           "while (atomic_inc(plain + last / 1000) < 1) atomic_dec(plain + last / 2000);",
           R"(int e = 1;
              for (int kept = e; !atomic_compare_exchange_strong(turn, &e, 2); kept = e) e = kept;)",
           "for (int t; ((t = atomic_add(plain, 2)) & 1) == 0 || t < 1;) {}",
           R"(int e = -1;
              do atomic_add(out + 1, atomic_load(turn) == 0);
              while (!atomic_compare_exchange_strong((global atomic_int*)out + 1, &e, 7));)",
           "for (uint mine = 0; atomic_inc(plain) <= mine;) ++mine;",
           "while (out[1] == 0) atomic_cmpxchg(out + 1, atomic_load(turn) - 1, 2);",
           R"(while (!out[1])
                if (atomic_add(plain, last / 1000)) out[2] += atomic_cmpxchg(out + 1, 0, 1);)",
           R"(global atomic_int* other = (global atomic_int*)out + 1;
              atomic_store(other, 1);
              int e = -1;
              for (uint i = 0; !atomic_compare_exchange_strong(i & 1 ? other : turn, &e, 9); ++i) {})",
           "while (out[1] < 0) if (atomic_add(plain, last / 1000) > 0) atomic_inc(out + 1);",
           "for (int t; (t = atomic_add(plain, last / 1000)) < 1;) out[1 + t] = 0;",
           "for (int i = 0; (atomic_add(plain + (i & last / 1000), 2) & 1) == 0; ++i) {}",
       }) {
    for (const char* options : {"", "-g"}) {
      EXPECT_EQ(run("volatile global int* plain = (volatile global int*)turn;"
                    "if (get_sub_group_local_id() != 0) return;"
                    "if (get_sub_group_id() == get_num_sub_groups() - 1) atomic_inc(plain);"
                    "if (id == 0) {" +
                        loop + "out[0] = 1; }",
                    options)[0],
                1)
          << loop << options;
    }
  }
}

}  // namespace
}  // namespace heddle::test
