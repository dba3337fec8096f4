// Vectorized search tests many iterations of a loop at once, and skips those that would do nothing.
// That must not change any result.
#include <numeric>
#include <random>

#include "optimizations/harness.h"
#include "optimizations/twins.h"

namespace heddle::test {
namespace {

constexpr int kCount = 1500;

// Reads `a` from `first` for `n` iterations, and leaves its answers in `sum`, `at` and `a`. See
// twins.h.
struct Search {
  const char* text;
  void (*reference)(int* a, int first, int n, float& sum, int& at);
};

#define SEARCH(...)                                                                          \
  {                                                                                          \
    #__VA_ARGS__, [](int* a, [[maybe_unused]] int first, int n, [[maybe_unused]] float& sum, \
                     [[maybe_unused]] int& at) { __VA_ARGS__ }                               \
  }

// clang-format off
const std::vector<Search> kVectorizedSearches{
    // Filters: forward, backward, over records and over a copy in private memory.
    SEARCH(for (int i = first; i < first + n; ++i) if (a[i] < 20) { sum += sqrt(sum + i); ++at; }),
    SEARCH(for (int i = first + n; i > first; --i) if (a[i] < 20) sum = sum / 3 + sqrt(1.F + i);),
    SEARCH(EACH(i, n) if (a[3 * i] + a[3 * i + 2] < a[3 * i + 1]) sum = sqrt(sum + i) / ++at;),
    SEARCH(int own[500];
           EACH(i, n) own[i] = a[first + i];
           ulong mask = ~0x9E3779B97F4A7C15UL * a[n];
           for (int i = 0; i < n; ++i, mask >>= 1)
             if (own[i] < (int)(mask & 63)) sum = sqrt(sum + i) / ++at;),
    // Searches: with and without a bound, by index and by pointer, over bytes.
    SEARCH(for (at = first; at < first + n; ++at) if (a[at] == 7) break;),
    SEARCH(for (at = first; a[at] != n % 100; ++at) {}),
    SEARCH(GLOBAL int* p = a + 999 + first; while (*p > n % 10) p -= 2; at = p - a;),
    SEARCH(for (at = first; ((GLOBAL uchar*)a)[at] != 1 + n % 99; ++at) {}),
    // Iterations that write where they read, and behind.
    SEARCH(for (int i = first; i < first + n; ++i) if (a[i] < 20) a[i] = sum = sqrt(sum + i);),
    SEARCH(for (int i = 1; i < n; ++i) if (a[i] < 20) a[i - 1] = sum = sqrt(sum + i);),
};

// Iterations that write where a later iteration reads, and anywhere.
const std::vector<Search> kHazardousSearches{
    SEARCH(EACH(i, n) if (a[i] < 20) a[i + 5] = sum = sqrt(sum + i);),
    SEARCH(EACH(i, n) if (a[i] < 20) a[i + a[i + 700]] = sum = sqrt(sum + i);),
};
// clang-format on

void checkSearch(const Search& search) {
  const Program program = buildTwin(std::string(R"(
      kernel __attribute__((reqd_work_group_size(1, 1, 1)))
      void k(global int* a, global const int* limits) {
        const int first = limits[0], n = limits[1];
        float sum = 0;
        int at = 0;
        )") + search.text + R"(
        a[0] = as_int(sum);
        a[1] = at;
      })");

  std::mt19937 random(1);
  std::vector<int> values(kCount);
  for (const int steps : {0, 1, 15, 16, 17, 31, 32, 33, 64, 65, 300, 499}) {
    std::ranges::generate(values, [&] { return static_cast<int>(random() % 100); });
    // Every search ends.
    std::iota(values.end() - 100, values.end(), 0);
    values[0] = values[1] = 0;

    const int first = static_cast<int>(random() % 500);
    const Buffer<int> buffer(values);
    program.run("k", kSingleItem, buffer, Buffer<int>{first, steps});

    float sum = 0;
    int at = 0;
    search.reference(values.data(), first, steps, sum, at);
    values[0] = std::bit_cast<int>(sum);
    values[1] = at;
    ASSERT_TRUE(agree(buffer.read(), values)) << steps << " steps of " << search.text;
  }
}

void checkSearches() {
  for (const Search& search : kVectorizedSearches) {
    const Firings firings;
    checkSearch(search);
    EXPECT_TRUE(firings.include("vectorized-search")) << search.text;
  }
  std::ranges::for_each(kHazardousSearches, checkSearch);
}

TEST(Searches, AreRightWithAvx512) {
  if (!ranAloneWith({.isa = Isa::Avx512})) checkSearches();
}

TEST(Searches, AreRightWithSse42) {
  if (!ranAloneWith({.isa = Isa::Sse42})) checkSearches();
}

TEST(Searches, ReadNoPageThatTheLoopWouldNot) {
  if (ranAloneWith({})) return;
  const GuardedPages page(1);
  const std::span values = page.as<int>();
  const int length = std::ssize(values);
  values.front() = values.back() = 1;

  // One kernel for each direction, so that each is seen to fire.
  for (const int step : {1, -1}) {
    const Firings firings;
    const Program program(R"(
        kernel __attribute__((reqd_work_group_size(1, 1, 1)))
        void k(global const int* values, global int* place) {
          global const int* value = values + *place;
          while (*value == 0) value += STEP;
          *place = value - values;
        })",
                          "-DSTEP=" + std::to_string(step));
    const int end = step > 0 ? length - 1 : 0;
    for (int distance = 0; distance < 80; ++distance) {
      const Buffer<int> place{end - (step * distance)};
      program.run("k", kSingleItem, bufferAt(values), place);
      EXPECT_EQ(place.read()[0], end) << distance;
    }
    EXPECT_TRUE(firings.include("vectorized-search")) << step;
  }
}

}  // namespace
}  // namespace heddle::test
