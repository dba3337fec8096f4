// Irregular arithmetic: table lookups, recurrences, pivots, and wide and narrow integers.
#include <array>
#include <cmath>

#include "harness/workload.h"
#include "workloads/inputs.h"

namespace heddle::bench {
namespace {

const Benchmark kTableCipher("irregular", "table_cipher", [](Workload& work) {
  constexpr int kRounds = 10;
  const int blocks = work.size(1 << 17, 1 << 9);
  const auto in = randomWords(work, blocks * 4);
  const auto tables = randomWords(work, 1024);
  const auto keys = randomWords(work, (kRounds + 1) * 4);
  const auto out = work.output<std::uint32_t>(blocks * 4);

  work.launch("encrypt", {blocks}, {256}, in, out, tables, keys);
  work.expect(out, 0, [&](int i) {
    std::array<std::uint32_t, 4> state{};
    for (int word = 0; word < 4; ++word) {
      state[word] = in[i / 4 * 4 + word] ^ keys[word];
    }
    for (int round = 1; round <= kRounds; ++round) {
      const auto old = state;
      for (int word = 0; word < 4; ++word) {
        state[word] = keys[round * 4 + word];
        for (int byte = 0; byte < 4; ++byte) {
          state[word] ^= tables[byte * 256 + (old[(word + byte) % 4] >> (24 - 8 * byte) & 255)];
        }
      }
    }
    return state[i % 4];
  });
});

const Benchmark kRowRecurrence("irregular", "row_recurrence", [](Workload& work) {
  const int rows = work.size(2048, 128);
  const int length = work.size(2000, 75);
  const auto in = work.random<float>(rows * length);
  const auto out = work.output<float>(rows * length);

  work.launch("biquad", {rows}, {64}, in, out, length, 0.1F, 0.2F, 0.1F, -0.9F, 0.3F);
  std::vector<double> y(in.size());
  for (int i = 0; i < rows * length; ++i) {
    y[i] = 0.1 * in[i];
    if (i % length >= 1) y[i] += 0.2 * in[i - 1] + 0.9 * y[i - 1];
    if (i % length >= 2) y[i] += 0.1 * in[i - 2] - 0.3 * y[i - 2];
  }
  work.expect(out, 1e-5, [&](int i) { return y[i]; });
});

// Diagonally dominant matrices with shuffled rows are well conditioned, but need their pivots.
const Benchmark kPivotedSolves("irregular", "pivoted_solves", [](Workload& work) {
  constexpr int kSize = 6;
  const int count = work.size(1 << 16, 1 << 8);
  const auto matrices = work.random<float>(count * kSize * kSize);
  const auto expected = work.random<float>(count * kSize);
  for (int system = 0; system < count; ++system) {
    std::array<int, kSize> order{};
    for (int i = 0; i < kSize; ++i) {
      order[i] = i;
      std::swap(order[i], order[drawInt(work, 0, i + 1)]);
    }
    for (int row = 0; row < kSize; ++row) {
      matrices[(system * kSize + row) * kSize + order[row]] += 8;
    }
  }
  const auto rightSides = work.input<float>(count * kSize, [&](int row) {
    const int first = row - row % kSize;
    return sumOf(kSize, [&](int i) { return matrices[row * kSize + i] * expected[first + i]; });
  });
  const auto solutions = work.output<float>(count * kSize);

  work.launch("solve", {count}, {64}, matrices, rightSides, solutions);
  work.expect(solutions, 1e-5, [&](int i) { return expected[i]; });
});

const Benchmark kWideMultiply("irregular", "wide_multiply", [](Workload& work) {
  constexpr int kWords = 16;
  const int count = work.size(1 << 16, 1 << 8);
  const auto left = randomWords(work, count * kWords);
  const auto right = randomWords(work, count * kWords);
  const auto products = work.output<std::uint32_t>(count * 2 * kWords);

  work.launch("multiply", {count}, {64}, left, right, products);
  std::vector<std::uint32_t> expected;
  for (int first = 0; first < count * kWords; first += kWords) {
    __uint128_t sum = 0;
    for (int word = 0; word < 2 * kWords; ++word) {
      for (int i = std::max(0, word - kWords + 1); i <= std::min(word, kWords - 1); ++i) {
        sum += std::uint64_t{left[first + i]} * right[first + word - i];
      }
      expected.push_back(static_cast<std::uint32_t>(sum));
      sum >>= 32;
    }
  }
  work.expect(products, 0, [&](int i) { return expected[i]; });
});

const Benchmark kQuantizedProducts("irregular", "quantized_products", [](Workload& work) {
  constexpr int kZeroPoint = 120;
  constexpr int kMultiplier = 25;
  const int samples = work.size(128, 16);
  const int neurons = work.size(512, 32);
  const int depth = work.size(768, 100);
  const auto activations = work.random<std::uint8_t>(samples * depth, 0, 256);
  const auto weights = work.random<std::int8_t>(neurons * depth, -128, 128);
  const auto bias = work.random<int>(neurons, -10'000, 10'000);
  const auto out = work.output<std::int8_t>(samples * neurons);

  work.launch("dense", {neurons, samples}, {16, 16}, activations, weights, bias, out, depth / 4,
              kZeroPoint, kMultiplier);
  work.expect(out, 0, [&](int i) {
    const int sample = i / neurons;
    const int neuron = i % neurons;
    const double sum = sumOf(depth, [&](int k) {
      return (activations[sample * depth + k] - kZeroPoint) * weights[neuron * depth + k];
    });
    return std::clamp(std::floor((sum + bias[neuron]) * kMultiplier / 65536 + 0.5), -128.0, 127.0);
  });
});

}  // namespace
}  // namespace heddle::bench
