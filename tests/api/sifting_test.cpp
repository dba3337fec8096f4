// A variant tests the steps of a loop ahead and skips the idle ones. That must not show.
#include <sys/mman.h>

#include <random>

#include "api/helpers.h"

namespace heddle::test {
namespace {

constexpr int kCount = 1500;

// Each reads `a` from `first` for `n` steps, and leaves its answers in `sum`, `at` and `a`.
constexpr std::array kLoops{
    // Filters: forward, backward, over records and over a copy in private memory.
    "for (int i = first; i < first + n; ++i) if (a[i] < 20) { sum += sqrt(sum + i); ++at; }",
    "for (int i = first + n; i > first; --i) if (a[i] < 20) sum = sum / 3 + log(1.f + i);",
    "for (int i = 0; i < n; ++i) if (a[3 * i] + a[3 * i + 2] < a[3 * i + 1]) sum = sin(sum + i);",
    R"(MEMORY int own[500];
       for (int i = 0; i < n; ++i) own[i] = a[first + i];
       ulong mask = ~0x9E3779B97F4A7C15UL * a[n];
       for (int i = 0; i < n; ++i, mask >>= 1) if (own[i] < (mask & 63)) sum = sin(sum + i);)",
    // Searches: with and without a bound, by index and by pointer, over bytes.
    "for (at = first; at < first + n; ++at) if (a[at] == 7) break;",
    "for (at = first; a[at] != n % 100; ++at) {}",
    "global MEMORY int* p = a + 999 + first; while (*p > n % 10) p -= 2; at = p - a;",
    "for (at = first; ((global MEMORY uchar*)a)[at] != 1 + n % 99; ++at) {}",
    // Steps that write: where they read, behind, where a later step reads, and anywhere.
    "for (int i = first; i < first + n; ++i) if (a[i] < 20) a[i] = sum = sin(sum + i) * 90;",
    "for (int i = 1; i < n; ++i) if (a[i] < 20) a[i - 1] = sum = sin(sum + i) * 90;",
    "for (int i = 0; i < n; ++i) if (a[i] < 20) a[i + 5] = sum = sin(sum + i) * 90;",
    "for (int i = 0; i < n; ++i) if (a[i] < 20) a[i + a[i + 700]] = sum = sin(sum + i) * 90;",
};

// Nothing is read ahead from volatile memory, so that build is the reference.
void checkLoop(const std::string& loop) {
  SCOPED_TRACE(loop);
  const std::string source = R"(
      kernel __attribute__((reqd_work_group_size(1, 1, 1)))
      void k(global MEMORY int* a, global const int* limits) {
        const int first = limits[0], n = limits[1];
        float sum = 0;
        int at = 0;
        )" + loop + R"(
        a[0] = as_int(sum);
        a[1] = at;
      })";
  const Kernel sifted = Program(source, "-DMEMORY=").kernel("k");
  const Kernel plain = Program(source, "-DMEMORY=volatile").kernel("k");

  std::mt19937 random(1);
  std::vector<int> values(kCount);
  for (const int steps : {0, 1, 15, 16, 17, 31, 32, 33, 64, 65, 300, 499}) {
    std::ranges::generate(values, [&] { return static_cast<int>(random() % 100); });
    // Every search ends.
    std::iota(values.end() - 100, values.end(), 0);
    values[0] = values[1] = 0;

    const Buffer<int> limits(std::vector{static_cast<int>(random() % 500), steps});
    const auto run = [&](const Kernel& kernel) {
      const Buffer<int> buffer(values);
      kernel.set(buffer, limits).run(kSingleItem);
      return buffer.read();
    };
    ASSERT_EQ(run(sifted), run(plain)) << steps << " steps";
  }
}

TEST(Sifting, ChangesNoResult) {
  if (!ranAlone({"HEDDLE_SPECIALIZE=eager"})) std::ranges::for_each(kLoops, checkLoop);
}

TEST(Sifting, ChangesNoResultWithSse42) {
  if (ranAlone({"HEDDLE_SPECIALIZE=eager", "HEDDLE_CPU=sse4.2"})) return;
  std::ranges::for_each(kLoops, checkLoop);
}

TEST(Sifting, ReadsNoPageThatASearchWouldNot) {
  if (ranAlone({"HEDDLE_SPECIALIZE=eager"})) return;
  constexpr int kPage = 4096;
  constexpr int kLength = kPage / sizeof(int);
  auto* pages =
      static_cast<int*>(mmap(nullptr, 3UL * kPage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  int* values = pages + kLength;
  ASSERT_EQ(mprotect(values, kPage, PROT_READ | PROT_WRITE), 0);
  values[0] = values[kLength - 1] = 1;

  const Program program(R"(
      kernel __attribute__((reqd_work_group_size(1, 1, 1)))
      void k(global const int* values, global int* ends) {
        global const int* up = values + ends[0];
        global const int* down = values + ends[1];
        while (*up == 0) ++up;
        while (*down == 0) --down;
        ends[0] = up - values;
        ends[1] = down - values;
      })");
  const auto page = create(clCreateBuffer, context(), CL_MEM_USE_HOST_PTR, kPage, values);
  for (int start = 1; start < 40; ++start) {
    const Buffer<int> ends(std::vector{kLength - start, start});
    program.run("k", kSingleItem, page, ends);
    EXPECT_EQ(ends.read(), (std::vector{kLength - 1, 0})) << start;
  }
}

}  // namespace
}  // namespace heddle::test
