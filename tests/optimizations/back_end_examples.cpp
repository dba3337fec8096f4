// Arithmetic that is spelled another way for the processor.
#include "optimizations/examples.h"

namespace heddle::test {
namespace {

// Divisors of every length, with and without a sign.
const Item kDivision = TWINS({
  const uint divisor = in[x + kItems] >> x % 32 | 2;
  out[x] = in[x] / divisor;
  out[x + kItems] = (int)in[x] % (int)divisor;
});

const Item kHighProduct = TWINS({
  GLOBAL const ulong* factors = (GLOBAL const ulong*)in;
  ((GLOBAL ulong*)out)[x] = mul_hi(factors[x], factors[x + kItems]);
});

const Item kGatherAndCount = TWINS({
  uint count = in[in[x] % kWords];
  EACH(j, n / 256) count += in[j] < in[x];
  out[x] = count;
});

const Item kStepsToOverflow = TWINS({
  uint value = in[x] >> x % 32 | 1;
  uint steps = 0;
  for (; value < 1U << 30; ++steps)
    value *= 3;
  out[x] = value + steps;
});

// A majority, and a choice in which no two operands can trade places.
const Item kBitLogic = TWINS({
  const uint a = in[x];
  const uint b = in[x + kItems];
  const uint c = in[x + 2 * kItems];
  out[x] = (a & b) | (c & (a ^ b));
  out[x + kItems] = (a & ~b) | ((b ^ c) & ~a) | (a & b & c);
});

const Item kRoundsWithAKey = TWINS({
  const uint key = in[x + kItems];
  uint state = in[x];
  EACH(round, n / 256) state = rotate(state, 7U) + key + state + 12345;
  out[x] = state;
});

// Lanes may name the same counter, so they take turns.
const Item kScatteredUpdates = TWINS({
  uint term = in[x];
  EACH(round, n / 256) term = term * term + round;
  atomic_add(&out[in[x] % 50], term);
});

// About half of the vectors have a lane that must not store.
const Item kMostlyStored = TWINS({
  if (in[x] % 11 != 0) out[x] = in[x] + 1;
});

}  // namespace

std::vector<Example> backEndExamples() {
  const Settings avx512{.isa = Isa::Avx512, .code = Code::General};
  return {
      {"vector-division", kGeneral, compare(kDivision)},
      {"wide-products", kGeneral, compare(kHighProduct)},
      {"machine-forms", avx512, compare(kGatherAndCount)},
      {"full-stores", kGeneral, compare(kMostlyStored)},
      {"wide-masks", kGeneral, compare(kStepsToOverflow)},
      {"ternary-logic", avx512, compare(kBitLogic)},
      {"invariant-sums", kGeneral, compare(kRoundsWithAKey)},
      {"lane-reads", kGeneral, compare(kScatteredUpdates)},
  };
}

}  // namespace heddle::test
