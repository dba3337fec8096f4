// The inner kernels of applications: graphs, searching, strings, simulation and learning.
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "harness/workload.h"

namespace heddle::bench {
namespace {

// Whole numbers keep the distances exact, so that the nearest centre is certain.
const Benchmark kKmeans("kmeans", [](Workload& work) {
  constexpr int kClusters = 16;
  constexpr int kFeatures = 24;
  const int count = work.size(100'000, 1'000);
  const auto whole = [&](int) { return std::floor(work.draw(0, 100)); };
  const auto points = work.input<float>(count * kFeatures, whole);
  const auto centres = work.input<float>(kClusters * kFeatures, whole);
  const auto membership = work.output<int>(count);

  work.launch("assign", {roundUp(count, 256)}, {256}, points, centres, membership, count, kClusters,
              kFeatures);
  work.expect(membership, 0, [&](int point) {
    std::array<double, kClusters> distances{};
    for (int cluster = 0; cluster < kClusters; ++cluster) {
      distances[cluster] = sumOf(kFeatures, [&](int f) {
        const float d = points[f * count + point] - centres[cluster * kFeatures + f];
        return d * d;
      });
    }
    return std::ranges::min_element(distances) - distances.begin();
  });
  work.flops = 3.0 * count * kClusters * kFeatures;
});

const Benchmark kShortestPaths("shortest_paths", [](Workload& work) {
  const int n = work.size(256, 32);
  const auto edges =
      work.input<int>(n * n, [&](int i) { return i / n == i % n ? 0 : work.draw(1, 1000); });
  const auto distances = work.output<int>(n * n);

  work.launch("start", {n * n}, {}, edges, distances);
  std::vector<int> expected(edges.begin(), edges.end());
  for (int k = 0; k < n; ++k) {
    work.launch("relax", {n, n}, {16, 16}, distances, n, k);
    for (int from = 0; from < n; ++from) {
      for (int to = 0; to < n; ++to) {
        int& direct = expected[from * n + to];
        direct = std::min(direct, expected[from * n + k] + expected[k * n + to]);
      }
    }
  }
  work.expect(distances, 0, [&](int i) { return expected[i]; });
});

const Benchmark kBinarySearch("binary_search", [](Workload& work) {
  const int size = work.size(200'000, 1'000);
  const int count = work.size(400'000, 1'000);
  int last = 0;
  const auto sorted = work.input<int>(size, [&](int) { return last += work.draw(1, 20); });
  const auto keys = work.random<int>(count, 0, last + 10);
  const auto positions = work.output<int>(count);

  work.launch("lower_bound", {roundUp(count, 128)}, {128}, sorted, size, keys, positions, count);
  work.expect(positions, 0,
              [&](int i) { return std::ranges::lower_bound(sorted, keys[i]) - sorted.begin(); });
});

// A shaken cubic lattice. Positions are multiples of 1/64, so that the cut-off is exact.
const Benchmark kLennardJones("lennard_jones", [](Workload& work) {
  constexpr int kListLength = 124;
  constexpr float kCutoffSquared = 6.25F;
  const int side = work.size(24, 8);
  const int atoms = side * side * side;
  const std::array steps{1, side, side * side};

  const auto positions = work.input<float>(4 * atoms, [&](int i) {
    return i % 4 == 3 ? 0 : i / 4 / steps[i % 4] % side * 1.125 + std::floor(work.draw(0, 8)) / 64;
  });
  const auto neighbours = work.input<int>(kListLength * atoms, [&](int i) {
    const int slot = i / atoms;
    int cell = slot < kListLength / 2 ? slot : slot + 1;  // Of 5 x 5 x 5, without the middle.
    int neighbour = 0;
    for (const int step : steps) {
      neighbour += (i % atoms / step + cell % 5 - 2 + side) % side * step;
      cell /= 5;
    }
    return neighbour;
  });
  const auto forces = work.output<float>(4 * atoms);

  work.launch("forces", {atoms}, {128}, positions, neighbours, forces, kListLength, kCutoffSquared);
  work.expect(forces, 1e-4, [&](int i) {
    const int atom = i / 4;
    return sumOf(kListLength, [&](int j) {
      const int other = neighbours[j * atoms + atom];
      const auto d = [&](int axis) {
        return positions[4 * atom + axis] - positions[4 * other + axis];
      };
      const double r2 = d(0) * d(0) + d(1) * d(1) + d(2) * d(2);
      const double r6 = r2 * r2 * r2;
      return r2 < kCutoffSquared ? d(i % 4) * (48 / r6 - 24) / r6 / r2 : 0;
    });
  });
});

const Benchmark kMonteCarlo("monte_carlo", [](Workload& work) {
  constexpr int kSteps = 64;
  constexpr float kDrift = 0.0005F;
  constexpr float kVolatility = 0.03F;
  constexpr float kStrike = 0.9F;
  const int paths = work.size(1 << 15, 1 << 8);
  const auto seeds = work.random<std::uint32_t>(paths, 1, 4e9);
  const auto payoffs = work.output<float>(paths);

  work.launch("simulate", {paths}, {256}, seeds, payoffs, kSteps, kDrift, kVolatility, kStrike);
  work.expect(payoffs, 2e-5, [&](int path) {
    auto uniform = [state = seeds[path]]() mutable {
      state ^= state << 13;
      state ^= state >> 17;
      state ^= state << 5;
      return ((state >> 8) + 1) * 0x1p-24;
    };
    double price = 1;
    const double sum = sumOf(kSteps, [&](int) {
      const double radius = std::sqrt(-2 * std::log(uniform()));
      const double gaussian = radius * std::cos(2 * std::numbers::pi * uniform());
      return price *= std::exp(kDrift + kVolatility * gaussian);
    });
    return std::max(sum / kSteps - kStrike, 0.0);
  });
});

const Benchmark kMedianFilter("median_filter", [](Workload& work) {
  const int width = work.size(500, 50);
  const int height = work.size(400, 20);
  const auto in = work.random<std::uint16_t>(width * height, 0, 4096);
  const auto out = work.output<std::uint16_t>(width * height);

  work.launch("median", {roundUp(width, 16), roundUp(height, 16)}, {16, 16}, in, out, width,
              height);
  work.expect(out, 0, [&](int i) {
    std::vector<int> window;
    for (int tap = 0; tap < 9; ++tap) {
      const int x = i % width + tap % 3 - 1;
      const int y = i / width + tap / 3 - 1;
      if (x >= 0 && x < width && y >= 0 && y < height) window.push_back(in[y * width + x]);
    }
    std::ranges::sort(window);
    return window[window.size() / 2];
  });
});

const Benchmark kCrc32("crc32", [](Workload& work) {
  const int messages = work.size(1 << 14, 1 << 8);
  int end = 0;
  const auto starts =
      work.input<int>(messages + 1, [&](int i) { return i == 0 ? 0 : end += work.draw(64, 400); });
  const auto bytes = work.random<std::uint8_t>(end, 0, 256);
  const auto checksums = work.output<std::uint32_t>(messages);

  work.launch("crc32", {messages}, {128}, bytes, starts, checksums);
  work.expect(checksums, 0, [&](int message) {
    std::uint32_t crc = ~0U;
    for (int i = starts[message]; i < starts[message + 1]; ++i) {
      crc ^= bytes[i];
      for (int bit = 0; bit < 8; ++bit) {
        crc = crc >> 1 ^ (crc & 1) * 0xEDB88320;
      }
    }
    return ~crc;
  });
});

const Benchmark kEditDistance("edit_distance", [](Workload& work) {
  constexpr int kMaxLength = 32;
  constexpr int kQueryLength = 20;
  const int count = work.size(1 << 15, 1 << 8);
  const auto words = work.random<char>(count * kMaxLength, 'a', 'g');
  const auto lengths = work.random<std::uint8_t>(count, 8, kMaxLength + 1);
  const auto query = work.random<char>(kQueryLength, 'a', 'g');
  const auto distances = work.output<int>(count);

  work.launch("compare", {count}, {64}, words, lengths, query, kQueryLength, distances);
  work.expect(distances, 0, [&](int word) {
    std::array<int, kQueryLength + 1> row{};
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : words.subspan(word * kMaxLength, lengths[word])) {
      const auto above = row;
      ++row[0];
      for (int j = 1; j <= kQueryLength; ++j) {
        row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (letter != query[j - 1])});
      }
    }
    return row.back();
  });
});

const Benchmark kBreadthFirst("breadth_first", [](Workload& work) {
  const int nodes = work.size(200'000, 1'000);
  int edges = 0;
  const auto firstEdge =
      work.input<int>(nodes + 1, [&](int i) { return i == 0 ? 0 : edges += work.draw(2, 12); });
  const auto targets = work.random<int>(edges, 0, nodes);
  const auto levels = work.output<int>(nodes);

  std::vector<int> expected(nodes, -1);
  std::vector<int> visited{0};
  expected[0] = 0;
  for (std::size_t next = 0; next < visited.size(); ++next) {
    const int node = visited[next];
    for (int edge = firstEdge[node]; edge < firstEdge[node + 1]; ++edge) {
      if (expected[targets[edge]] >= 0) continue;
      expected[targets[edge]] = expected[node] + 1;
      visited.push_back(targets[edge]);
    }
  }

  work.launch("start", {roundUp(nodes, 256)}, {256}, levels, nodes);
  for (int level = 0; level <= expected[visited.back()]; ++level) {
    work.launch("expand", {roundUp(nodes, 256)}, {256}, firstEdge, targets, levels, nodes, level);
  }
  work.expect(levels, 0, [&](int node) { return expected[node]; });
});

const Benchmark kNetworkLayer("network_layer", [](Workload& work) {
  const int channels = work.size(32, 3);
  const int side = work.size(56, 14);
  const int total = channels * side * side;
  const auto in = work.random<float>(total);
  const auto weights = work.random<float>(channels * channels * 9);
  const auto bias = work.random<float>(channels);
  const auto out = work.output<float>(total);

  work.launch("convolve", {roundUp(total, 256)}, {256}, in, weights, bias, out, channels, side,
              total);
  work.expect(out, 5e-5, [&](int i) {
    const int filter = i / side / side;
    const double sum = sumOf(channels * 9, [&, column = i % side, row = i / side % side](int tap) {
      const int x = column + tap % 3 - 1;
      const int y = row + tap / 3 % 3 - 1;
      if (x < 0 || x >= side || y < 0 || y >= side) return 0.0F;
      return in[(tap / 9 * side + y) * side + x] * weights[filter * channels * 9 + tap];
    });
    return std::max(bias[filter] + sum, 0.0);
  });
  work.flops = 18.0 * channels * total;
});

}  // namespace
}  // namespace heddle::bench
