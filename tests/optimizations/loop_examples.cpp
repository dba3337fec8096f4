// What the compiler does to a work-item's branches and loops, and to the loop over work-items.
#include "optimizations/examples.h"

namespace heddle::test {
namespace {

const Item kVolatileId = TWINS({
  volatile int id = x;
  out[id] = in[id] * 3;
});

const Item kRedundantArithmetic = TWINS({
  uint twice = 0;
  if (n > 0) twice = in[x] + in[x];
  out[x] = twice * 8 - in[x] * 16 + (in[x] ^ n);
});

// Each comparison, from either side, with limits inside the range, beyond it and below zero.
const Item kGuarded = TWINS({
  if (x > n - 4060 && n / 40 >= x && 3 <= y && (uint)y < n * 1000000U && y >= -n &&
      (long)x < n + 1L)
    out[y * 128 + x] += 1;
});

const Item kShortLoop = TWINS({
  uint hash = in[x];
  EACH(round, 3) hash = hash * hash + round;
  out[x] = hash;
});

const Item kRank = TWINS({
  const uint score = in[x] % 8;
  uint rank = 0;
  EACH(other, n / 64) {
    rank += in[other] % 8 < score || (in[other] % 8 == score && other < x);
  }
  out[x] = rank;
});

// The last row ends with the buffer.
const Item kRowSum = TWINS({
  const int width = n / 16;
  uint sum = 0;
  EACH(column, width) sum += in[kWords - (64 - x) * width + column];
  out[x] = sum;
});

const Item kDivergentLoop = TWINS({
  uint value = in[x] % 1000 + 2;
  while (value < 100000)
    value = value * 3 + 1;
  out[x] = value;
});

const Item kLongChain = TWINS({
  uint value = in[x];
  EACH(round, n / 256) value = value * value + round;
  out[x] = value;
});

const Item kSumOfRoots = TWINS({
  float sum = 0;
  EACH(j, n) {
    const float value = in[kWords - n + j] % 1000 + x;
    sum += sqrt(1 + sqrt(value) / (1 + value)) / sqrt(2 + value);
  }
  out[x] = (uint)(sum * 65536);
});

const Item kSearch = TWINS({
  const uint key = in[kWords - 1 - 37 * x];
  int place = 0;
  while (in[place] != key)
    ++place;
  out[x] = place;
});

// Both clamps meet an end of the buffer.
const Item kClampedStencil = TWINS({
  if (x < n) out[x] = in[max(x - 1, 0)] + in[min(kWords - n + x + 1, kWords - 1)];
});

const Item kLoneSum = TWINS({
  uint sum = 0;
  EACH(j, n) sum += in[kWords - n + j] ^ x;
  out[x] = sum;
});

const Item kLoneHash = TWINS({
  uint hash = x;
  EACH(j, n) hash = (hash ^ in[kWords - n + j]) * 16777619;
  out[x] = hash;
});

// Each function calls the one before it twice, with no `noinline` to help.
void checkCallGraph(int depth) {
  std::string source = "uint f0(uint x) { return x * x + 1; }";
  for (int level = 1; level <= depth; ++level) {
    const std::string inner = "f" + std::to_string(level - 1);
    source += "uint f" + std::to_string(level);
    source += "(uint x) { return " + inner + "(x ^ ";
    source += inner + "(x + 3)) + x; }";
  }
  source += "kernel void k(global uint* v) { v[get_global_id(0)] = f" + std::to_string(depth) +
            "(get_global_id(0)); }";

  const std::function<uint(int, uint)> f = [&](int level, uint x) {
    return level == 0 ? (x * x) + 1 : f(level - 1, x ^ f(level - 1, x + 3)) + x;
  };
  std::vector<uint> expected(20);
  for (uint x = 0; x < expected.size(); ++x) {
    expected[x] = f(depth, x);
  }
  const Buffer<uint> values(expected.size());
  Program(source).run("k", {.global = {expected.size()}}, values);
  EXPECT_TRUE(agree(values.read(), expected));
}

// Inlined, this would be five million instructions.
TEST(DeepCallGraph, Builds) {
  if (!ranAlone({"HEDDLE_BUILD_TIMEOUT=120", "HEDDLE_CACHE=0"})) checkCallGraph(20);
}

}  // namespace

std::vector<Example> loopExamples() {
  return {
      {"real-calls", kGeneral, [] { checkCallGraph(10); }},
      {"volatile-removal", kGeneral, compare(kVolatileId)},
      {"llvm-passes", kGeneral, compare(kRedundantArithmetic)},
      {"unrolling", kGeneral, compare(kShortLoop)},
      {"if-conversion", kGeneral, compare(kRank)},
      {"row-unrolling", kVariant, compare(kRowSum, {.range = {.global = {64}}})},
      {"vectorization", kGeneral, compare(kDivergentLoop)},
      {"interleaving", kGeneral, compare(kLongChain)},
      {"loop-distribution", kVariant, compare(kSumOfRoots, kLoneItems)},
      {"vectorized-search", kVariant, compare(kSearch, kLoneItems)},
      {"boundary-versioning", kGeneral, compare(kClampedStencil)},
      {"guard-trimming", kGeneral, compare(kGuarded, {.range = {.global = {128, 32}}})},
      {"inner-vectorization", kVariant, compare(kLoneSum, kLoneItems)},
      {"inner-unrolling", kVariant, compare(kLoneHash, kLoneItems)},
  };
}

}  // namespace heddle::test
