// Loop distribution computes the arithmetic of many iterations at once. That must not change any
// result.
#include <random>

#include "optimizations/harness.h"
#include "optimizations/twins.h"

namespace heddle::test {
namespace {

constexpr int kValueCount = 2000;

// Heddle's math functions differ from the host's in their last bits, which rounding to tenths
// removes: for no whole number below 100 does a result lie near a tie. Sums of tenths are inexact,
// so their order shows.
constexpr const char* kPrelude = R"(
    float tenths(float x) { return rint(10 * x) * 0.1f; }
    float heavy(float any) {
      const float x = (uint)any % 100;
      return tenths(exp(sin(x)) * log(2 + x) / sqrt(1 + x));
    }
    kernel __attribute__((reqd_work_group_size(1, 1, 1))))";

float tenths(float x) {
  return rint(10 * x) * 0.1F;
}

float heavy(float any) {
  const float x = static_cast<uint>(any) % 100;
  return tenths(exp(sin(x)) * log(2 + x) / sqrt(1 + x));
}

// Runs `n` iterations over `a`, and leaves its answers in `sum`, `last`, `a` and `b`. See twins.h.
struct Loop {
  const char* text;
  void (*reference)(float* a, float* b, int first, int n, float& sum, float& last);
};

#define LOOP_REFERENCE(...)                                                  \
  [](float* a, [[maybe_unused]] float* b, [[maybe_unused]] int first, int n, \
     [[maybe_unused]] float& sum, [[maybe_unused]] float& last) { __VA_ARGS__ }
#define LOOP(...) {#__VA_ARGS__, LOOP_REFERENCE(__VA_ARGS__)}

// clang-format off
const std::vector<Loop> kDistributedLoops{
    // Sums: plain, backward, by pointer, of vectors, and of doubles and bytes.
    LOOP(EACH(i, n) sum += heavy(a[first + i]);),
    LOOP(for (int i = first + n; i > first; i -= 3) sum += heavy(a[i]);),
    LOOP(for (GLOBAL float* p = a; p != a + 2 * n; p += 2) sum += heavy(p[0] * p[1]);),
    {"float3 v = 0; EACH(i, n) v = v / 2 + sqrt(vload3(i, a)) * heavy(i); sum = v.x + v.y - v.z;",
     LOOP_REFERENCE(
       std::array<float, 3> v{};
       EACH(i, n) EACH(j, 3) v[j] = v[j] / 2 + sqrt(a[3 * i + j]) * heavy(i);
       sum = v[0] + v[1] - v[2];)},
    LOOP(double d = 0; uchar c = 1;
         EACH(i, n) { d += rint(10 * log(1. + a[i])) / 10; c = c * c + (uchar)heavy(i); }
         sum = d + c;),
    // LLVM hoists `j | 1` above its test, where it is poison for every odd j.
    LOOP(uint s = 0; uint t = 0; uint j = 1;
         for (int i = 0; i < 32; ++i, ++j) {
           const uint y = (uint)heavy(a[i]);
           if (j % 2 == 0) t = (j | 1) ^ y;
           s = (s * 3 + t) ^ y;
         }
         sum = s % 4096 + n;),
    // With values that are rare for the math functions.
    LOOP(EACH(i, n) sum += tenths(sin(a[i] < 5 ? 1e30F : a[i])) + heavy(i);),
    // Branches on earlier iterations, with independent work before, within and after them.
    LOOP(EACH(i, n) {
      float x = heavy(a[i]); if (sum < x) sum += heavy(a[i + 1]); sum -= heavy(i) / 9;
    }),
    LOOP(EACH(i, n) switch ((int)a[i] % 4) {
      case 0: sum += heavy(i); __attribute__((fallthrough));
      case 1: b[i] = heavy(a[i]); break;
      case 2: if (sum > 9) continue; sum *= tenths(cos(a[i])); break;
      default: break;
    }),
    // A value that outlives its iteration.
    LOOP(EACH(i, n) { sum += last; last = heavy(a[i]); }),
    // Inner loops: independent, with two exits, and in order.
    LOOP(EACH(i, n) { float x = a[i]; EACH(j, a[i + 1]) x = heavy(x + j); sum += x; }),
    LOOP(EACH(i, n) {
      float x = a[i]; int j = 0;
      for (; j < first; ++j) { x = heavy(x + j); if (x < 0.5F) break; }
      sum += j;
    }),
    LOOP(EACH(i, n) { float x = heavy(a[i]); EACH(j, n) sum += heavy(x + j); }),
    // Iterations that write: where they read, for one after the batch, and to local memory.
    LOOP(EACH(i, n) a[i] += heavy(a[i]);),
    LOOP(EACH(i, n) a[i + 32] = heavy(a[i]);),
    LOOP(LOCAL float own[500];
         EACH(i, n) own[i] = heavy(a[i]);
         EACH(i, n) sum += heavy(own[n - 1 - i]);),
    // Only what `b` gives may move to the vector loop, since iterations write `a`: before they read
    // it, for a later iteration of the batch, and anywhere.
    LOOP(EACH(i, n) { if (sum > 9) a[i] = 1; sum += heavy(a[i]) + heavy(b[i]); }),
    LOOP(EACH(i, n) a[i + 1 + 30 * (first & 1)] = heavy(a[i]) + heavy(b[i]);),
    LOOP(EACH(i, n) a[i + 31] = heavy(a[i]) + heavy(b[i]);),
    LOOP(EACH(i, n) a[i + (int)b[i]] = heavy(a[i]) + heavy(b[i]);),
};

// These gain only with 16 lanes: under branches, through indices, and for the last value alone.
const std::vector<Loop> kLoopsForAvx512{
    LOOP(EACH(i, n) {
      if (a[i] < 30) sum += heavy(a[i + 1]); else if (a[i] > 80) sum /= 1 + heavy(i);
    }),
    LOOP(EACH(i, n) sum += heavy(a[(int)a[i] * 7]);),
    LOOP(EACH(i, n) last = heavy(a[i]);),
};

// No vector loop is needed for a store that ends an inner loop, or for an atomic one.
const std::vector<Loop> kHazardousLoops{
    LOOP(EACH(i, n) {
      float x = a[i];
      EACH(j, first % 9) { x = heavy(x); if (x < 1) { b[i] = j; break; } }
      sum += x;
    }),
    LOOP(EACH(i, n) atomic_xchg(a + (int)b[i], heavy(a[i]) + heavy(i));),
};
// clang-format on

void checkLoop(const Loop& loop) {
  const Program program = buildTwin(std::string(kPrelude) + R"(
      void k(global float* a, global float* b, global const int* limits) {
        const int first = limits[0], n = limits[1];
        float sum = 0, last = 0;
        )" + loop.text + R"(
        a[0] = sum;
        a[1] = last;
      })");

  std::mt19937 random(1);
  std::vector<float> a(kValueCount);
  for (const int steps : {0, 1, 7, 16, 17, 31, 32, 33, 64, 65, 300, 499}) {
    std::ranges::generate(a, [&] { return static_cast<float>(random() % 100); });
    std::vector<float> b = a;
    const int first = static_cast<int>(random() % 500);
    const Buffer<float> aBuffer(a);
    const Buffer<float> bBuffer(b);
    program.run("k", kSingleItem, aBuffer, bBuffer, Buffer<int>{first, steps});

    float sum = 0;
    float last = 0;
    loop.reference(a.data(), b.data(), first, steps, sum, last);
    a[0] = sum;
    a[1] = last;
    ASSERT_TRUE(agree(aBuffer.read(), a)) << steps << " steps of " << loop.text;
    ASSERT_TRUE(agree(bBuffer.read(), b)) << steps << " steps of " << loop.text;
  }
}

void checkDistributedLoop(const Loop& loop) {
  const Firings firings;
  checkLoop(loop);
  EXPECT_TRUE(firings.include("loop-distribution")) << loop.text;
}

TEST(DistributedLoops, AreRightWithAvx512) {
  if (ranAloneWith({.isa = Isa::Avx512})) return;
  std::ranges::for_each(kDistributedLoops, checkDistributedLoop);
  std::ranges::for_each(kLoopsForAvx512, checkDistributedLoop);
  std::ranges::for_each(kHazardousLoops, checkLoop);
}

TEST(DistributedLoops, AreRightWithAvx2) {
  if (ranAloneWith({.isa = Isa::Avx2})) return;
  std::ranges::for_each(kDistributedLoops, checkDistributedLoop);
}

TEST(DistributedLoops, ReadNothingThatTheIterationsWouldNot) {
  if (ranAloneWith({.isa = Isa::Avx512})) return;
  const GuardedPages page(1);
  const std::span zeros = page.as<float>();

  for (const std::string loop : {"EACH(i, n)", "EACH(i, 2 * n) if (i < n)"}) {
    const Firings firings;
    const Program program = buildTwin(std::string(kPrelude) + R"(
        void k(global const float* values, global int* counts) {
          const int first = counts[0], n = counts[1];
          float sum = 0;
          )" + loop + R"( sum += heavy(values[first + i]);
          counts[0] = round(sum / heavy(0));
        })");
    for (int steps = 1; steps < 40; ++steps) {
      const Buffer<int> counts{static_cast<int>(zeros.size()) - steps, steps};
      program.run("k", kSingleItem, bufferAt(zeros), counts);
      EXPECT_EQ(counts.read()[0], steps) << loop;
    }
    EXPECT_TRUE(firings.include("loop-distribution")) << loop;
  }
}

}  // namespace
}  // namespace heddle::test
