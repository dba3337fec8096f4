// Indices wrap, pointers move, and an inactive lane's address may be anything.
#include <bit>

#include "answers/answers.h"

namespace heddle::test {
namespace {

TEST(Addresses, ANarrowIndexWrapsInALoopWhoseCountCouldToo) {
  const Buffer<int> table(tabulate(2048, std::identity()));
  const Buffer<int> sums(1);
  Program(R"(
      kernel void k(global int* sums, global const int* table) {
        const uint last = table[1023];
        int sum = 0;
        for (uint i = 0; i <= last; ++i) sum += table[i % 16];
        sums[get_global_id(0)] = sum;
      })")
      .run("k", {{1}, {1}}, sums, table);
  EXPECT_EQ(sums.read().front(), 64 * 120);
}

TEST(Addresses, AGuardedIndexMayWrapInInactiveLanes) {
  constexpr unsigned kItems = 1 << 14;
  constexpr unsigned kSize = 1 << 22;
  const Buffer<unsigned> table(tabulate(kSize, [](unsigned index) { return index; }));

  struct Index {
    unsigned factor, addend, mask;
  };
  for (const auto [factor, addend, mask] :
       {Index{0x80000001, 0x80000010, ~0U}, Index{0xCC9E2D51, 0, ~0U}, Index{~0U, 70, ~0U},
        Index{1, -3U, ~0U}, Index{1, -3U, ~0U >> 2}, Index{1 << 26, 1U << 31, ~0U}}) {
    const Program program(R"(
        kernel void k(global uint* out, global const uint* table, uint size) {
          const size_t place = (get_global_id(0) * FACTOR + ADDEND) & MASK;
          out[get_global_id(0)] = place < size ? table[place] : 0;
          barrier(CLK_LOCAL_MEM_FENCE);
        }
        kernel void narrow(global uint* out, global const uint* table, uint size) {
          const uint place = ((uint)get_global_id(0) * FACTOR + ADDEND) & MASK;
          out[get_global_id(0)] = place < size ? table[place] : 0;
          barrier(CLK_LOCAL_MEM_FENCE);
        })",
                          "-DFACTOR=" + std::to_string(factor) + "u -DADDEND=" +
                              std::to_string(addend) + "u -DMASK=" + std::to_string(mask) + "u");
    const auto expected = tabulate(kItems, [&](unsigned id) {
      const unsigned place = ((id * factor) + addend) & mask;
      return place < kSize ? place : 0;
    });
    for (const std::string name : {"k", "narrow"}) {
      const Buffer<unsigned> out(kItems);
      program.run(name, {.global = {kItems}, .local = {64}}, out, table, kSize);
      EXPECT_EQ(out.read(), expected) << name << ' ' << factor << ' ' << addend << ' ' << mask;
    }
  }
}

TEST(Addresses, ALoopMayMoveThePointerThatItIndexes) {
  constexpr int kItems = 256;
  constexpr int kLength = 50;
  const auto text = tabulate(kItems * 2 * kLength, [](int index) {
    return static_cast<std::uint8_t>(index * 2654435761U >> 29);
  });
  const auto starts = tabulate(kItems, [](int item) { return item * 97 % kItems * 2 * kLength; });

  const Program program(R"(
      kernel void k(global uint* out, global const uchar* text, global const int* starts, int n) {
        global const uchar* p = text + starts[get_global_id(0)];
        uint hash = 0;
        for (int i = 0; i < n; ++i) {
          const uchar letter = p[i];
          if (letter == 3) ++p;
          hash = rotate((hash ^ letter) * 16777619, 13u) * 5;
        }
        out[get_global_id(0)] = hash;
        sub_group_barrier(0);  // Rules out scalar code.
      })",
                        kOpenCl3);
  const Buffer<unsigned> out(kItems);
  program.run("k", {.global = {kItems}}, out, Buffer(text), Buffer(starts), kLength);
  EXPECT_EQ(out.read(), tabulate(kItems, [&](int item) {
              unsigned hash = 0;
              for (int i = 0, start = starts[item]; i < kLength; ++i) {
                const std::uint8_t letter = text[start + i];
                if (letter == 3) ++start;
                hash = std::rotl((hash ^ letter) * 16777619, 13) * 5;
              }
              return hash;
            }));
}

// The clamp is dropped for packets that a test finds away from the edge.
TEST(Addresses, AClampedLoadIsNotMadeBeforeItsTest) {
  constexpr int kItems = 1024;
  constexpr int kLast = (2 * kItems) - 2;
  const GuardedArray<int> in(kLast + 1);
  std::ranges::copy(tabulate(in.size(), std::identity()), in.begin());

  const Program program(R"(
      kernel void k(global int* out, global const int* in, uint last) {
        const uint x = 2 * get_global_id(0);
        const int even = in[x];
        out[get_global_id(0)] = even + 3 * in[min(x + 1, last)];
      })");
  const Buffer<int> out(kItems);
  program.run("k", {.global = {kItems}}, out, in.buffer(), kLast);
  EXPECT_EQ(out.read(),
            tabulate(kItems, [](int i) { return (2 * i) + (3 * std::min((2 * i) + 1, +kLast)); }));
}

// LLVM adds such terms to the pointer one at a time, and the first takes it far from its buffer.
TEST(Addresses, TheTermsOfAnIndexMayCancel) {
  constexpr cl_long kFar = 5'000'000'000;
  constexpr int kCount = 40;
  const Program program(R"(
      constant int table[8] = {1, 2, 3, 4, 5, 6, 7, 8};
      kernel void folded(global int* out, global const long* near, global const long* places) {
        const size_t i = get_global_id(0);
        int sum = 0;
        for (long j = 0; j < 2; ++j) sum += table[j * -FAR + (j ? places : near)[i]];
        out[i] = sum;
      }

      uint mix(uint x) { return x / 3 + x / 5 + x / 7 + x / 11 + x / 13 + x / 17 + 99 / x + 77 / x; }
      kernel void nested(global uint* v, global const long* bases, global const long* places, int n) {
        uint sum = 0;
        for (int j = 0; j < n; ++j) {
          const long base = bases[j];
          const uint weight = mix(v[j]);
          for (int t = 0; t < n; ++t) sum = 3 * sum + weight * mix(v[base + places[j * n + t]]);
        }
        v[n] = sum;
      })",
                        "-DFAR=" + std::to_string(kFar));
  const Buffer<cl_long> places(tabulate(kCount * kCount, [](int i) { return kFar + (i % 8); }));

  const Buffer<int> sums(1024);
  program.run("folded", {.global = {1024}}, sums, Buffer<cl_long>(1024), places);
  EXPECT_EQ(sums.read(), tabulate(1024, [](int i) { return (i % 8) + 2; }));

  const auto mix = [](unsigned x) {
    return (x / 3) + (x / 5) + (x / 7) + (x / 11) + (x / 13) + (x / 17) + (99 / x) + (77 / x);
  };
  unsigned sum = 0;
  for (int step = 0; step < kCount * kCount; ++step) {
    sum = (3 * sum) + (mix((step / kCount) + 1) * mix((step % 8) + 1));
  }
  const Buffer<unsigned> values(tabulate(kCount + 1, [](unsigned i) { return i + 1; }));
  program.run("nested", {.global = {1}}, values, Buffer<cl_long>(kCount, -kFar), places, kCount);
  EXPECT_EQ(values.read().back(), sum);
}

TEST(Addresses, TakeNoBaseFromAnIdleVector) {
  const Buffer<float> out(16);
  Program(R"(
    __attribute__((reqd_work_group_size(8, 2, 1)))
    kernel void k(global float* out, global const float* table, int n) {
      const int x = get_local_id(0), y = get_local_id(1);
      float sum = 0;
      if (y > 0) {
        const int i = (clz(y) * 8 + x) * 3;
        for (int j = 0; j < n; ++j) sum = sum * 0.5f + table[(i & 7) + 8 * j] + i;
      }
      out[y * 8 + x] = sum;
    })")
      .run("k", {.global = {8, 2}, .local = {8, 2}}, out, Buffer<float>(std::vector<float>(16, 1)),
           2);
  EXPECT_EQ(out.read(), tabulate(16, [](int id) {
              return id < 8 ? 0 : 1.5F * static_cast<float>(((240 + id) * 3) + 1);
            }));
}

TEST(Addresses, WrapInNarrowCountersAndRings) {
  const Program program(R"(
    kernel void count(global int* out, global const int* in, uchar first, int last, uint most) {
      uchar i = first;
      for (uint j = 0; j < most && i <= last; ++j, ++i) out[j + 1000] = in[j + 1000];
    }
    kernel void ring(global int* restrict ring, global const int* restrict in, uint last) {
      for (uint j = 0; j <= last; ++j) ring[(j & 15) + 1] = ring[j & 15] + in[j];
    })");
  const Buffer<int> ones(std::vector(1500, 1));
  const Buffer<int> out(1500);
  program.run("count", {.global = {1}}, out, ones, cl_uchar{0}, 255, 500);
  EXPECT_EQ(std::ranges::count(out.read(), 1), 500);

  const Buffer<int> ring(17);
  program.run("ring", {.global = {1}}, ring, ones, 31);
  EXPECT_EQ(ring.read(), tabulate(17, std::identity()));
}

TEST(Addresses, WrapInTheTypeOfANarrowIndex) {
  const Buffer<int> table(tabulate(1024, std::identity()));
  for (const auto& [value, input, expected] : {
           std::tuple{"(t + 128)[(char)(*in + 1)]", 127, 0},
           {"(t + 512)[*in] * 1000 + (t + 512)[(char)(*in - 1)]", -128, 384639},
           {"((global uchar*)t + 20)[(int)((uint)(t[3] + *in) + 0x7FFFFFFFU + (t[1] << 31))]", -6,
            4},
           {"t[(uchar)(64 - (uchar)*in % 20)] * 1000 + t[(uchar)(128 - (uchar)*in % 20)]", 4,
            60124},
       }) {
    const Buffer<int> out(1);
    Program(
        std::string("kernel void k(global int* out, global int* t, global char* in) { *out = ") +
        value + "; }")
        .run("k", {.global = {1}}, out, table, Buffer<cl_char>({static_cast<cl_char>(input), 0}));
    EXPECT_EQ(out.read()[0], expected) << value;
  }
}

}  // namespace
}  // namespace heddle::test
