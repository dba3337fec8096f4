// Kernels that an optimization would break if it forgot where a buffer ends, or that two arguments
// may be the same memory. Most optimizations' examples already touch the end of a buffer.
#include "optimizations/examples.h"

namespace heddle::test {
namespace {

using Preconditions = testing::TestWithParam<Isa>;
INSTANTIATE_TEST_SUITE_P(, Preconditions, testing::Values(Isa::Avx2, Isa::Avx512), nameOfIsa);

// Lanes that a branch turns off point past the buffer, or divide by zero.
const Item kShortBranches = TWINS({
  uint value = in[x];
  if (value & 1) value += in[kWords - 1 + (~in[x] & 1) * 99];
  if (in[x] & 6) value /= in[x] & 6;
  out[x] = value;
});

// No work-item makes this load, whose address they would share.
const Item kUniformLoadUnderEmptyMask =
    TWINS({ out[x] = in[x] == 12345 ? in[kWords + n % 8] : in[x] * 3; });

// The last element is the last of the buffer, so the gap behind it cannot be touched.
const Item kEveryOtherWord = TWINS({
  const int place = kWords - 1 - 2 * (n - 1 - x);
  if (x < n) out[place] = in[place] + 1;
});

const Item kBackwardToTheStart = TWINS({
  if (x < n) out[n - 1 - x] = in[2 * (n - 1 - x)];
});

TEST_P(Preconditions, LanesTouchNothingPastABuffer) {
  if (ranAloneWith({.isa = GetParam()})) return;
  for (const Item& item :
       {kShortBranches, kUniformLoadUnderEmptyMask, kEveryOtherWord, kBackwardToTheStart}) {
    const Firings firings;
    compare(item)();
    EXPECT_TRUE(firings.include("vectorization")) << item.text;
  }
}

// access-grouping may not join the loads across the store.
const Item kFieldStoredBetweenLoads = TWINS({
  const uint first = in[2 * x];
  out[2 * x + 1] = first * 3;
  out[2 * x] = in[2 * x + 1] + 1;
});

// copy-pairing may not move the load down past the store.
const Item kSourceOfACopyIsOverwritten{
    R"(
        local uint tile[64];
        const uint old = in[x];
        out[x] = 7;
        tile[get_local_id(0)] = old;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[kItems + x] = tile[63 - get_local_id(0)];)",
    REFERENCE({
      out[kItems + (x ^ 63)] = in[x];
      out[x] = 7;
    }),
};

// gather-coalescing may not fetch what a later iteration writes.
const Item kScanBehindItsOwnStores = TWINS({
  const int first = x * 64 + x * x % 7;
  uint hash = 1;
  EACH(j, 40 + x % 16) out[first + j + 1] = hash = (hash ^ in[first + j]) * 16777619;
});

TEST_P(Preconditions, LanesSeeStoresThroughAnotherArgument) {
  if (ranAloneWith({.isa = GetParam()})) return;
  compare(kFieldStoredBetweenLoads, {.aliases = true})();
  compare(kSourceOfACopyIsOverwritten, {.aliases = true})();
  compare(kScanBehindItsOwnStores, {.range = {.global = {256}}, .aliases = true})();
}

// For inner-vectorization, vectorized-search and loop-distribution in turn.
const Item kRunningSum = TWINS({ EACH(j, n) out[x + j + 1] = in[x + j] + j; });

const Item kFilterThatFeedsItself = TWINS({
  EACH(j, n) {
    if (in[j] % 8 == 0) out[j + 3] = (uint)sqrt((float)(in[j] >> 8)) * 4 + x;
}  // namespace
}  // namespace heddle::test
);

const Item kRootsThatFeedThemselves = TWINS({
  EACH(j, n) {
    const float value = in[j] % 1000 + x;
    out[j + 5] = (uint)(65536 * sqrt(1 + sqrt(value) / (1 + value)) / sqrt(2 + value));
}
});

TEST_P(Preconditions, LoopsSeeStoresThroughAnotherArgument) {
  if (ranAloneWith({.isa = GetParam()})) return;
  for (const Item& item : {kRunningSum, kFilterThatFeedsItself, kRootsThatFeedThemselves}) {
    compare(item, {.range = kSingleItem, .aliases = true})();
  }
}

TEST_P(Preconditions, PrivatizedAtomicsKeepTheirCarriesInAMisalignedBuffer) {
  if (ranAloneWith({.isa = GetParam()})) return;
  constexpr std::uint64_t kItems = 64;
  constexpr std::uint64_t kAmount = 0x3000'0000;
  const Firings firings;
  const Program program(R"(
      #pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
      kernel void k(global uint* words, ulong amount) {
        atom_add((global ulong*)(words + 1) + get_global_id(0) % 2, amount);
      })");

  std::array<std::uint64_t, 3> sums{};
  const std::span words(reinterpret_cast<std::uint32_t*>(sums.data()) + 1, 5);
  const Owned<cl_mem> buffer = bufferAt(words);
  program.run("k", {.global = {kItems}}, buffer, kAmount);
  check(clFinish(queue()));
  EXPECT_EQ(sums, (std::array<std::uint64_t, 3>{0, kAmount * kItems / 2, kAmount * kItems / 2}));
  EXPECT_TRUE(firings.include("atomic-privatization"));
}

TEST_P(Preconditions, NoAliasIsNotForSubBuffersThatOverlap) {
  if (ranAloneWith({.isa = GetParam()})) return;
  constexpr int kLength = 2048;
  constexpr int kHalf = kLength / 2;
  const Firings firings;
  const Kernel kernel = Program(R"(
      kernel void k(global int* low, global int* high, int distance) {
        const int i = get_global_id(0);
        high[i] = 1;
        low[i + distance] = 2;
        high[i] += 10;
      })")
                            .kernel("k");

  // The second launch differs from the first only in where `high` begins.
  for (const int start : {kLength, kHalf}) {
    const Buffer<int> whole(2 * kLength);
    const auto partFrom = [&](std::size_t first) {
      const cl_buffer_region region{first * sizeof(int), kLength * sizeof(int)};
      return create(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
    };
    const Owned<cl_mem> low = partFrom(0);
    const Owned<cl_mem> high = partFrom(start);
    kernel.set(low, high, kHalf).run({.global = {kHalf}});

    std::vector<int> expected(whole.size());
    std::fill_n(&expected[kHalf], kHalf, 2);
    std::fill_n(&expected[start], kHalf, start == kHalf ? 12 : 11);
    EXPECT_TRUE(agree(whole.read(), expected)) << start;
    EXPECT_TRUE(firings.include("no-alias"));
  }
}

}  // namespace
}  // namespace heddle::test
