// A function that stays a call must act as if it had been inlined.
#include "optimizations/examples.h"

namespace heddle::test {
namespace {

class RealCalls : public testing::TestWithParam<Isa> {
 protected:
  // Under this stress every function that may stay a call does.
  static bool ranAloneWithCalls(const std::string& disabled = "") {
    return ranAloneWith(
        {.isa = GetParam(), .code = Code::General, .stress = "large", .disabled = disabled});
  }

  // `source` has the kernel `k`, whose work-item i should write `reference(i)` to element i.
  template <typename Reference>
  static void expectResults(const std::string& source, Reference reference) {
    constexpr uint kCount = 250;
    std::vector<uint> expected(kCount);
    for (uint i = 0; i < kCount; ++i) {
      expected[i] = reference(i);
    }

    const Firings firings;
    const Buffer<uint> out(kCount);
    buildTwin(source).run("k", {.global = {kCount}, .local = {64}}, out);
    EXPECT_TRUE(agree(out.read(), expected));
    EXPECT_TRUE(firings.include("real-calls"));
  }

  static void expectOwnMemory() {
    expectResults(R"(
        typedef struct { uint words[9]; } Row;
        Row reversed(Row row, uint length) {
          uint copy[9];
          EACH(j, 9) copy[j] = row.words[j];
          EACH(j, length) row.words[j] = copy[length - 1 - j];
          return row;
        }
        void scale(uint* words, uint length, uint factor) { EACH(j, length) words[j] *= factor; }
        kernel void k(global uint* out) {
          const uint i = get_global_id(0);
          Row row;
          EACH(j, 9) row.words[j] = i + j;
          Row other = reversed(row, i % 9 + 1);
          scale(other.words, 1, 1000);
          out[i] = other.words[0] + row.words[0] + (to_private((uint*)other.words) == NULL);
        })",
                  [](uint i) { return (1000 * (i + (i % 9))) + i; });
  }
};

TEST_P(RealCalls, MayCarryWhatALoopWaitsFor) {
  if (ranAloneWithCalls()) return;
  expectResults(R"(
      void note(global uint* place, uint value) { *place = value; }
      kernel void k(global uint* out) {
        local uint flag;
        global uint* own = out + get_global_id(0);
        if (get_local_id(0) == 0) flag = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_local_id(0) == get_local_size(0) - 1) atomic_xchg(&flag, 7);
        while (*own == 0) note(own, atomic_or(&flag, 0));
      })",
                [](uint) { return 7U; });
}

TEST_P(RealCalls, RunForTheActiveLanesOnly) {
  if (ranAloneWithCalls()) return;
  expectResults(R"(
      uint4 divide(global uint* place, uint4 x, uint divisor, bool isOdd) {
        *place += 1;
        while (x.w > 100) x.w -= 100;
        return isOdd ? x / divisor : x;
      }
      kernel void k(global uint* out) {
        const uint i = get_global_id(0), divisor = i % 5;
        if (divisor == 0) return;
        const uint4 result = divide(out + i + (divisor == 0) * 99999999, (uint4)(1, 2, 3, i), divisor, i & 1);
        out[i] += result.w + result.z;
      })",
                [](uint i) {
                  const uint w = i == 0 ? 0 : ((i - 1) % 100) + 1;
                  const uint divisor = i % 2 != 0 ? i % 5 : 1;
                  return i % 5 == 0 ? 0 : 1 + (w / divisor) + (3 / divisor);
                });
}

TEST_P(RealCalls, ServeMoreKindsOfArgumentsThanTheyHaveForms) {
  if (ranAloneWithCalls()) return;
  expectResults(R"(
      uint mix(uint a, uint b, uint c) { return 3 * a + 5 * b + 7 * c; }
      kernel void k(global uint* out) {
        const uint i = get_global_id(0), u = get_num_groups(0), v = i * i;
        out[i] = mix(u, u, u) + mix(i, u, u) + mix(u, v, u) + mix(u, u, 2 * i) + mix(v, i, u);
        if (v % 3 == 0) out[i] += mix(u, u, u);
      })",
                [](uint i) {
                  const uint v = i * i;
                  return (3 * (12 + i + v)) + (5 * (12 + v + i)) + (7 * (16 + (2 * i))) +
                         (v % 3 == 0 ? 60 : 0);
                });
}

TEST_P(RealCalls, KnowTheirWorkItemAndItsSubGroup) {
  if (ranAloneWithCalls()) return;
  expectResults(R"(
      uint place(void) { return 1000 * get_group_id(0) + get_local_id(0); }
      uint ones(void) { return sub_group_scan_inclusive_add(1u) - get_sub_group_local_id(); }
      uint both(local uint* cell) { return *cell = place() + ones(); }
      kernel void k(global uint* out) {
        local uint cells[64];
        const uint own = both(cells + get_local_id(0));
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0)] = own + cells[get_local_id(0) ^ 1];
      })",
                [](uint i) { return (2000 * (i / 64)) + (i % 64) + ((i % 64) ^ 1) + 2; });
}

TEST_P(RealCalls, HaveTheirOwnArraysAndStructs) {
  if (!ranAloneWithCalls()) expectOwnMemory();
}

TEST_P(RealCalls, HaveTheirOwnArraysAndStructsInScalarCode) {
  if (!ranAloneWithCalls("vectorization")) expectOwnMemory();
}

INSTANTIATE_TEST_SUITE_P(, RealCalls, testing::Values(Isa::Sse42, Isa::Avx2, Isa::Avx512),
                         nameOfIsa);

}  // namespace
}  // namespace heddle::test
