// A variant computes the arithmetic of many steps of a loop at once. That must not show.
#include <sys/mman.h>

#include <random>

#include "api/helpers.h"

namespace heddle::test {
namespace {

constexpr int kValueCount = 2000;

// Each takes `n` steps over `a`, and leaves its answers in `sum`, `last`, `a` and `b`.
constexpr std::array kForeseeableLoops{
    // Sums: plain, under branches, backward, by pointer, of vectors, and of doubles and bytes.
    "EACH sum += heavy(a[first + i]);",
    "EACH if (a[i] < 30) sum += heavy(a[i + 1]); else if (a[i] > 80) sum /= 1 + heavy(i);",
    "for (int i = first + n; i > first; i -= 3) sum += heavy(a[i]);",
    "for (global float* p = a; p != a + 2 * n; p += 2) sum += heavy(p[0] * p[1]);",
    "float3 v = 0; EACH v = v / 2 + sin(vload3(i, a)) * heavy(i); sum = v.x + v.y - v.z;",
    "double d = 0; char c = 1; EACH { d += log(1. + a[i]); c = c * c + (char)heavy(i); } sum = d + "
    "c;",
    // Through indices, and with values that are rare for the math functions.
    "EACH sum += heavy(a[(int)a[i] * 7]);",
    "EACH sum += fmin(heavy(a[i] < 5 ? 1e30f : a[i] < 10 ? -1 : a[i]), 9);",
    // Branches on earlier steps, with foreseeable work before, within and after them.
    "EACH { float x = heavy(a[i]); if (sum < x) sum += heavy(a[i + 1]); sum -= heavy(i) / 9; }",
    "EACH switch ((int)a[i] % 4) { case 0: sum += heavy(i); case 1: b[i] = heavy(a[i]); break;"
    "                              case 2: if (sum > 9) continue; sum *= cos(a[i]); }",
    // Values that outlive their step.
    "EACH { sum += last; last = heavy(a[i]); }",
    "EACH last = heavy(a[i]);",
    // Inner loops: foreseeable, with two ways out, with two ends, and in order.
    "EACH { float x = a[i]; for (int j = 0; j < a[i + 1]; ++j) x = sin(x + j); sum += x; }",
    "EACH { float x = a[i]; int j = 0; while (j < first && (x = heavy(x + j)) > 1) ++j; sum += j; "
    "}",
    "EACH { float x = a[i]; for (int j = 0; j < 9; ++j) { x = heavy(x);"
    "       if (x < 1) { b[i] = j; break; } } sum += x; }",
    "EACH { float x = heavy(a[i]); for (int j = 0; j < n; ++j) sum += heavy(x + j); }",
    // Steps that write: where they read, before they read, for a later step, and anywhere.
    "EACH a[i] += heavy(a[i]);",
    "EACH { if (sum > 9) a[i] = 1; sum += heavy(a[i]) + heavy(b[i]); }",
    "EACH a[i + 1 + 30 * (first & 1)] = heavy(a[i]) + heavy(b[i]);",
    "EACH a[i + 31] = heavy(a[i]) + heavy(b[i]);",
    "EACH a[i + 32] = heavy(a[i]);",
    "EACH a[i + (int)b[i]] = heavy(a[i]) + heavy(b[i]);",
    "EACH atomic_xchg(a + (int)b[i], heavy(a[i]) + heavy(i));",
    "local float own[500]; EACH own[i] = heavy(a[i]); EACH sum += heavy(own[n - 1 - i]);",
};

constexpr const char* kPrelude = R"(
    #define EACH for (int i = 0; i < n; ++i)
    float heavy(float x) { return exp(sin(x)) * log(2 + x) / sqrt(1 + x); }
    kernel __attribute__((reqd_work_group_size(1, 1, 1))))";

// Code for a debugger takes each step as written, so that build is the reference.
void checkWorkingAhead(const std::string& loop) {
  SCOPED_TRACE(loop);
  const std::string source = std::string(kPrelude) + R"(
      void k(global float* a, global float* b, global const int* limits) {
        const int first = limits[0], n = limits[1];
        float sum = 0, last = 0;
        )" + loop + R"(
        a[0] = sum;
        a[1] = last;
      })";
  const Kernel ahead = Program(source).kernel("k");
  const Kernel plain = Program(source, "-g").kernel("k");

  std::mt19937 random(1);
  std::vector<float> values(kValueCount);
  for (const int steps : {0, 1, 7, 16, 17, 31, 32, 33, 64, 65, 300, 499}) {
    std::ranges::generate(values, [&] { return static_cast<float>(random() % 100); });
    const Buffer<int> limits(std::vector{static_cast<int>(random() % 500), steps});
    const auto run = [&](const Kernel& kernel) {
      const Buffer<float> a(values);
      const Buffer<float> b(values);
      kernel.set(a, b, limits).run(kSingleItem);
      return std::pair{a.read(), b.read()};
    };
    ASSERT_EQ(run(ahead), run(plain)) << steps << " steps";
  }
}

TEST(WorkingAhead, ChangesNoResult) {
  if (!ranAlone({"HEDDLE_SPECIALIZE=eager"}))
    std::ranges::for_each(kForeseeableLoops, checkWorkingAhead);
}

TEST(WorkingAhead, ChangesNoResultWithSse42) {
  if (ranAlone({"HEDDLE_SPECIALIZE=eager", "HEDDLE_CPU=sse4.2"})) return;
  std::ranges::for_each(kForeseeableLoops, checkWorkingAhead);
}

TEST(WorkingAhead, ReadsNothingThatTheStepsWouldNot) {
  if (ranAlone({"HEDDLE_SPECIALIZE=eager"})) return;
  constexpr int kPage = 4096;
  constexpr int kLength = kPage / sizeof(float);
  void* values = mmap(nullptr, 2UL * kPage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ASSERT_EQ(mprotect(values, kPage, PROT_READ | PROT_WRITE), 0);

  const Program program(std::string(kPrelude) + R"(
      void k(global const float* values, global int* counts) {
        const int first = counts[0], n = counts[1];
        float sum = 0;
        EACH sum += heavy(values[first + i]);
        for (int i = 0; i < 2 * n; ++i) if (i < n) sum += heavy(values[first + i]);
        counts[1] = round(sum / (2 * M_LN2_F));
      })");
  const auto page = create(clCreateBuffer, context(), CL_MEM_USE_HOST_PTR, kPage, values);
  for (int steps = 1; steps < 40; ++steps) {
    const Buffer<int> counts(std::vector{kLength - steps, steps});
    program.run("k", kSingleItem, page, counts);
    EXPECT_EQ(counts.read()[1], steps);
  }
}

}  // namespace
}  // namespace heddle::test
