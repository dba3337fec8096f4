// Gather coalescing fetches the elements for several iterations of each work-item's string or row
// at once. That must not change any result.
#include <random>

#include "optimizations/harness.h"
#include "optimizations/twins.h"

namespace heddle::test {
namespace {

constexpr int kWorkItems = 75;
constexpr int kRow = 131;

constexpr auto kHashStep =
    "uint add(uint h, uint x) { return rotate((h ^ x) * 16777619, 13u) * 5; }";

uint add(uint h, uint x) {
  return rotate((h ^ x) * 16777619, 13) * 5;
}

// A loop that reads `a` from `first` to `end` at most, a range that no other work-item touches. See
// twins.h.
template <typename T>
struct Scan {
  const char* text;
  void (*reference)(T* a, int first, int end, uint& h);
};

#define SCAN(...)                                                                        \
  {                                                                                      \
    #__VA_ARGS__, [](T* a, int first, [[maybe_unused]] int end, uint& h) { __VA_ARGS__ } \
  }

// clang-format off
template <typename T>
const std::vector<Scan<T>> kCoalescedScans{
    // With a bound, with an end in the data, by pointer, two at once, and one within another.
    SCAN(for (int i = first; i < end; ++i) h = add(h, a[i]);),
    SCAN(for (int i = first; a[i] != 0; ++i) h = add(h, a[i]);),
    SCAN(for (GLOBAL T* p = a + first; *p != 0;) h = add(h, *p++);),
    SCAN(for (int i = first, j = (first + end) / 2; j < end; ++i) h = add(add(h, a[i]), a[j++]);),
    SCAN(for (int i = first; i < end; i += 9) for (int j = i; j < end; ++j) h = add(h, a[j]);),
    // After an early exit.
    SCAN(for (int i = first; i < end; ++i) { if (h % 61 == 7) break; h = add(h, a[i]); }),
    // Iterations that write where they read, and behind.
    SCAN(for (int i = first; i < end; ++i) { h = add(h, a[i]); a[i] = h % 99; }),
    SCAN(for (int i = first + 1; i < end; ++i) { h = add(h, a[i]); a[i - 1] = h % 99; }),
};

template <typename T>
const std::vector<Scan<T>> kHazardousScans{
    // Not in every iteration.
    SCAN(for (int i = first; i < end; ++i) { if (h & 4) h = add(h, a[i]); h = add(h, i); }),
    // Iterations that write where a later iteration reads, and anywhere.
    SCAN(for (int i = first; i < end - 3; ++i) { h = add(h, a[i]); a[i + 3] = h % 99; }),
    SCAN(for (int i = first; i < end - 7; ++i) { h = add(h, a[i]); a[i + h % 8] = h % 99; }),
};
// clang-format on

template <typename T>
void checkScan(const std::string& type, const Scan<T>& scan) {
  std::mt19937 random(1);
  std::vector<T> values(kWorkItems * kRow);
  std::ranges::generate(values, [&] { return static_cast<T>(1 + (random() % 100)); });
  std::vector<int> bounds;
  for (int item = 0; item < kWorkItems; ++item) {
    bounds.push_back((item * kRow) + static_cast<int>(random() % 30));
    bounds.push_back(bounds.back() + static_cast<int>(random() % 100));
    values[bounds.back()] = 0;
  }

  const Buffer<T> buffer(values);
  const Buffer<uint> hashes(kWorkItems);
  const std::string source = kHashStep + std::string(R"(
      kernel void k(global T* a, global const int2* bounds, global uint* hashes) {
        const int first = bounds[get_global_id(0)].x, end = bounds[get_global_id(0)].y;
        uint h = 1;
        )") + scan.text + R"(
        hashes[get_global_id(0)] = h;
        sub_group_barrier(0);  // Rules out scalar code.
      })";
  buildTwin(source, "-DT=" + type)
      .run("k", {.global = {kWorkItems}}, buffer, Buffer<int>(bounds), hashes);

  std::vector<uint> expected(kWorkItems, 1);
  for (int item = 0; item < kWorkItems; ++item) {
    scan.reference(values.data(), bounds[2 * item], bounds[(2 * item) + 1], expected[item]);
  }
  EXPECT_TRUE(agree(hashes.read(), expected)) << scan.text;
  EXPECT_TRUE(agree(buffer.read(), values)) << scan.text;
}

template <typename T>
void checkScans(const std::string& type) {
  for (const Scan<T>& scan : kCoalescedScans<T>) {
    const Firings firings;
    checkScan(type, scan);
    EXPECT_TRUE(firings.include("gather-coalescing")) << scan.text;
  }
  for (const Scan<T>& scan : kHazardousScans<T>) {
    checkScan(type, scan);
  }
}

TEST(CoalescedGathers, OverBytesAreRightWithAvx512) {
  if (!ranAloneWith({.isa = Isa::Avx512})) checkScans<uchar>("uchar");
}

TEST(CoalescedGathers, OverShortsAreRightWithAvx2) {
  if (!ranAloneWith({.isa = Isa::Avx2})) checkScans<short>("short");
}

TEST(CoalescedGathers, OverFloatsAreRightWithAvx2) {
  if (!ranAloneWith({.isa = Isa::Avx2})) checkScans<float>("float");
}

TEST(CoalescedGathers, ReadNoPageThatTheLoopWouldNot) {
  if (ranAloneWith({})) return;
  const GuardedPages pages(2);
  const std::span text = pages.as<char>();
  std::fill(text.begin(), text.end() - 1, 'x');

  // They start at each of the first and of the last 64 letters.
  std::vector<uint> places;
  std::vector<uint> hashes;
  for (int item = 0; item < 128; ++item) {
    places.push_back(item % 2 == 0 ? item / 2 : text.size() - 1 - (item / 2));
    hashes.push_back(1);
    for (const char letter : std::string_view(&text[places.back()])) {
      hashes.back() = add(hashes.back(), letter);
    }
  }

  const Firings firings;
  const Buffer<uint> buffer(places);
  buildTwin(std::string(kHashStep) + R"(
      kernel void k(global const char* text, global uint* places) {
        uint h = 1;
        for (uint i = places[get_global_id(0)]; text[i] != 0; ++i) h = add(h, text[i]);
        places[get_global_id(0)] = h;
        sub_group_barrier(0);  // Rules out scalar code.
      })")
      .run("k", {.global = {places.size()}}, bufferAt(text), buffer);
  EXPECT_EQ(buffer.read(), hashes);
  EXPECT_TRUE(firings.include("gather-coalescing"));
}

}  // namespace
}  // namespace heddle::test
