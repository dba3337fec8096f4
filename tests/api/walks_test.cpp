// A variant fetches several steps of each work-item's string or row at once. That must not show.
#include <sys/mman.h>

#include <random>

#include "api/helpers.h"

namespace heddle::test {
namespace {

constexpr int kItems = 75;
constexpr int kRow = 131;
constexpr int kPage = 4096;

// Each walks `a` from `first` to `end` at most, which no other work-item touches.
constexpr std::array kWalks{
    // With a bound, with an end in the data, by pointer, two at once, and one within another.
    "for (int i = first; i < end; ++i) h = add(h, a[i]);",
    "for (int i = first; a[i] != 0; ++i) h = add(h, a[i]);",
    "for (global MEMORY T* p = a + first; *p != 0;) h = add(h, *p++);",
    "for (int i = first, j = (first + end) / 2; j < end; ++i, ++j) h = add(add(h, a[i]), a[j]);",
    "for (int i = first; i < end; i += 9) for (int j = i; j < end; ++j) h = add(h, a[j]);",
    // Not in every step, and after a way out.
    "for (int i = first; i < end; ++i) { if (h & 4) h = add(h, a[i]); h = add(h, i); }",
    "for (int i = first; i < end; ++i) { if (h % 61 == 7) break; h = add(h, a[i]); }",
    // Steps that write: where they read, behind, where a later step reads, and anywhere.
    "for (int i = first; i < end; ++i) a[i] = (h = add(h, a[i])) % 99;",
    "for (int i = first + 1; i < end; ++i) a[i - 1] = (h = add(h, a[i])) % 99;",
    "for (int i = first; i < end - 3; ++i) a[i + 3] = (h = add(h, a[i])) % 99;",
    "for (int i = first; i < end - 7; ++i) { h = add(h, a[i]); a[i + h % 8] = h % 99; }",
};

constexpr auto kHashStep =
    "uint add(uint h, uint x) { return rotate((h ^ x) * 16777619, 13u) * 5; }";

// Nothing is read ahead from volatile memory, so that build is the reference.
template <typename T>
void checkWalks(const std::string& type) {
  std::mt19937 random(1);
  std::vector<T> values(kItems * kRow);
  std::ranges::generate(values, [&] { return static_cast<T>(1 + (random() % 100)); });
  std::vector<int> bounds;
  for (int item = 0; item < kItems; ++item) {
    bounds.push_back((item * kRow) + static_cast<int>(random() % 30));
    bounds.push_back(bounds.back() + static_cast<int>(random() % 100));
    values[bounds.back()] = 0;
  }

  const std::string options = "-cl-std=CL3.0 -DT=" + type + " -DMEMORY=";
  for (const std::string loop : kWalks) {
    const auto run = [&](const std::string& memory) {
      const Program program(kHashStep + std::string(R"(
          kernel void k(global MEMORY T* a, global const int2* bounds, global uint* hashes) {
            const int first = bounds[get_global_id(0)].x, end = bounds[get_global_id(0)].y;
            uint h = 1;
            )") + loop + R"(
            hashes[get_global_id(0)] = h;
            sub_group_barrier(0);  // Rules out scalar code.
          })",
                            options + memory);
      const Buffer<T> buffer(values);
      const Buffer<unsigned> hashes(kItems);
      program.run("k", {.global = {kItems}}, buffer, Buffer<int>(bounds), hashes);
      return std::pair(hashes.read(), buffer.read());
    };
    EXPECT_EQ(run(""), run("volatile")) << type << ": " << loop;
  }
}

TEST(Walks, ChangeNoResult) {
  if (ranAlone({"HEDDLE_SPECIALIZE=eager"})) return;
  checkWalks<std::uint8_t>("uchar");
  checkWalks<float>("float");
}

TEST(Walks, ChangeNoResultWithAvx2) {
  if (!ranAlone({"HEDDLE_SPECIALIZE=eager", "HEDDLE_CPU=avx2"})) checkWalks<short>("short");
}

TEST(Walks, ReadNoPageThatTheLoopWouldNot) {
  if (ranAlone({"HEDDLE_SPECIALIZE=eager"})) return;
  auto* pages =
      static_cast<char*>(mmap(nullptr, 4UL * kPage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  char* text = pages + kPage;
  ASSERT_EQ(mprotect(text, 2UL * kPage, PROT_READ | PROT_WRITE), 0);
  std::fill_n(text, (2 * kPage) - 1, 'x');

  const Program program(std::string(kHashStep) + R"(
      kernel void k(global const char* text, global uint* places) {
        uint h = 1;
        for (uint i = places[get_global_id(0)]; text[i] != 0; ++i) h = add(h, text[i]);
        places[get_global_id(0)] = h;
      })");
  std::vector<unsigned> places;
  std::vector<unsigned> hashes;
  for (int item = 0; item < 128; ++item) {
    places.push_back(item % 2 == 0 ? item / 2 : (2 * kPage) - 1 - (item / 2));
    hashes.push_back(1);
    for (const char letter : std::string_view(text + places.back())) {
      hashes.back() = std::rotl((hashes.back() ^ letter) * 16777619, 13) * 5;
    }
  }
  const Buffer<unsigned> buffer(places);
  program.run("k", {.global = {places.size()}},
              create(clCreateBuffer, context(), CL_MEM_USE_HOST_PTR, 2 * kPage, text), buffer);
  EXPECT_EQ(buffer.read(), hashes);
}

}  // namespace
}  // namespace heddle::test
