// Irregular control flow and updates: stacks, searches, atomics and wavefronts.
#include <array>
#include <cmath>
#include <string_view>

#include "harness/workload.h"
#include "workloads/inputs.h"

namespace heddle::bench {
namespace {

struct Point {
  float x, y;
};

struct Node {
  Point low, high;
  int left, right;
  int first, count;
};

// Splits at the median of the longer side, and returns the subtree's root.
int buildTree(std::vector<Node>& nodes, std::span<Point> points, int first) {
  const auto [left, right] = std::ranges::minmax(points, {}, &Point::x);
  const auto [bottom, top] = std::ranges::minmax(points, {}, &Point::y);
  const int count = static_cast<int>(points.size());
  const int root = static_cast<int>(nodes.size());
  nodes.push_back({{left.x, bottom.y}, {right.x, top.y}, -1, -1, first, count});
  if (count <= 4) return root;

  const int half = count / 2;
  std::ranges::sort(points, {}, right.x - left.x > top.y - bottom.y ? &Point::x : &Point::y);
  nodes[root].left = buildTree(nodes, points.first(half), first);
  nodes[root].right = buildTree(nodes, points.subspan(half), first + half);
  return root;
}

// Whole coordinates keep the distances exact.
const Benchmark kTreeWalk("irregular", "tree_walk", [](Workload& work) {
  constexpr float kRadius = 16;
  const int count = work.size(1 << 15, 1 << 9);
  const int side = work.size(2048, 256);
  const auto place = [&](int) {
    return Point{std::floor(static_cast<float>(work.draw(0, side))),
                 std::floor(static_cast<float>(work.draw(0, side)))};
  };
  const auto points = work.input<Point>(count, place);
  const auto queries = work.input<Point>(count, place);
  const auto counts = work.output<int>(count);
  std::vector<Node> nodes;
  buildTree(nodes, points, 0);

  work.launch("count_near", {count}, {64}, upload(work, nodes), points, queries, kRadius, counts);
  std::vector<Point> byX(points.begin(), points.end());
  std::ranges::sort(byX, {}, &Point::x);
  work.expect(counts, 0, [&](int i) {
    const Point q = queries[i];
    const auto isNear = [&](Point p) {
      return (p.x - q.x) * (p.x - q.x) + (p.y - q.y) * (p.y - q.y) <= kRadius * kRadius;
    };
    return std::count_if(std::ranges::lower_bound(byX, q.x - kRadius, {}, &Point::x),
                         std::ranges::upper_bound(byX, q.x + kRadius, {}, &Point::x), isNear);
  });
});

const Benchmark kPatternSearch("irregular", "pattern_search", [](Workload& work) {
  constexpr int kPatterns = 8;
  const int length = work.size(500'000, 5'000);
  const auto text = work.random<char>(length, 'a', 'q');
  int end = 0;
  const auto starts = work.input<int>(
      kPatterns + 1, [&](int i) { return i == 0 ? 0 : end += drawInt(work, 4, 17); });
  const auto patterns = work.random<char>(end, 'a', 'q');
  const auto hits = work.output<int>(kPatterns);
  const auto pattern = [&](int p) {
    return std::string_view(&patterns[starts[p]], starts[p + 1] - starts[p]);
  };
  for (int i = 0; i < length / 200; ++i) {
    std::ranges::copy(pattern(i % kPatterns), &text[drawInt(work, 0, length - 16)]);
  }

  work.launch("clear", {kPatterns}, {}, hits);
  work.launch("search", {roundUp(length, 256)}, {256}, text, length, patterns, starts, kPatterns,
              hits);
  const std::string_view all(text.data(), length);
  work.expect(hits, 0, [&](int p) {
    return sumOf(length, [&](int at) { return all.substr(at).starts_with(pattern(p)); });
  });
});

const Benchmark kFloatAtomicSum("irregular", "float_atomic_sum", [](Workload& work) {
  const int categories = work.size(4096, 64);
  const int n = work.size(500'000, 5'000);
  const auto category = work.random<int>(n, 0, categories);
  const auto values = work.random<float>(n, 0, 1);
  const auto weights = work.random<float>(n, 0, 1);
  const auto sums = work.output<float>(categories);

  work.launch("clear", {categories}, {64}, sums);
  work.launch("accumulate", {roundUp(n, 256)}, {256}, category, values, weights, sums, n);
  std::vector<double> expected(categories);
  for (int i = 0; i < n; ++i) {
    expected[category[i]] += values[i] * weights[i];
  }
  work.expect(sums, 2e-5, [&](int i) { return expected[i]; });
});

const Benchmark kLocalHistogram("irregular", "local_histogram", [](Workload& work) {
  constexpr int kBins = 64;
  constexpr int kTile = 2048;
  const int groups = work.size(1024, 4);
  const auto samples = work.random<float>(groups * kTile, -1.1, 1.1);
  const auto histograms = work.output<int>(groups * kBins);
  const auto outlierCounts = work.output<int>(groups);
  const auto outliers = work.output<int>(groups * kTile);
  const auto sums = work.output<int>(groups);

  work.launch("summarize", {groups * 256}, {256}, samples, -1.0F, 32.0F, histograms, outlierCounts,
              outliers);
  work.launch("sum_outliers", {groups}, {}, outlierCounts, outliers, sums);
  std::vector<int> expectedBins(groups * kBins);
  std::vector<int> expectedSums(groups);
  for (int i = 0; i < groups * kTile; ++i) {
    const int bin = static_cast<int>(std::floor((samples[i] + 1) * 32));
    if (bin >= 0 && bin < kBins) {
      ++expectedBins[i / kTile * kBins + bin];
    } else {
      expectedSums[i / kTile] += i % kTile;
    }
  }
  work.expect(histograms, 0, [&](int i) { return expectedBins[i]; });
  work.expect(sums, 0, [&](int group) { return expectedSums[group]; });
});

const Benchmark kWavefront("irregular", "wavefront", [](Workload& work) {
  constexpr int kLength = 64;
  constexpr int kGap = 2;
  const int total = work.size(1024, 6) * kLength;
  const auto first = work.random<std::uint8_t>(total, 0, 4);
  const auto second = work.random<std::uint8_t>(total, 0, 4);
  const auto scores = work.output<int>(total);

  work.launch("align", {total}, {kLength}, first, second, scores);
  std::vector<int> expected;
  for (int start = 0; start < total; start += kLength) {
    std::array<int, kLength + 1> row{};
    for (int j = 0; j <= kLength; ++j) {
      row[j] = -kGap * j;
    }
    for (const int letter : first.subspan(start, kLength)) {
      const auto above = row;
      row[0] -= kGap;
      for (int j = 1; j <= kLength; ++j) {
        const int paired = above[j - 1] + (letter == second[start + j - 1] ? 3 : -1);
        row[j] = std::max({paired, above[j] - kGap, row[j - 1] - kGap});
      }
      expected.push_back(row.back());
    }
  }
  work.expect(scores, 0, [&](int i) { return expected[i]; });
});

// A gain of 2 makes the product exact, so that the count does not depend on fusing it.
const Benchmark kCpuSlices("irregular", "cpu_slices", [](Workload& work) {
  constexpr int kSlices = 16;
  const int n = work.size(8'000'001, 5'001);
  const auto raw = work.random<float>(n, -0.5, 0.5);
  const auto out = work.output<float>(n);
  const auto peaks = work.output<float>(kSlices);
  const auto clipped = work.output<int>(kSlices);

  work.launch("calibrate", {kSlices}, {1}, raw, out, n, 2.0F, 0.125F, peaks, clipped);
  const auto calibrated = [](float value) { return value * 2 + 0.125F; };
  const auto slice = [&](int id) {
    const int size = (n + kSlices - 1) / kSlices;
    return raw.subspan(id * size, std::min(size, n - id * size));
  };
  work.expect(out, 0, [&](int i) { return std::min(calibrated(raw[i]), 1.0F); });
  work.expect(peaks, 0, [&](int id) {
    const auto [low, high] = std::ranges::minmax(slice(id));
    return std::max(-calibrated(low), calibrated(high));
  });
  work.expect(clipped, 0, [&](int id) {
    return std::ranges::count_if(slice(id), [&](float value) { return calibrated(value) > 1; });
  });
});

}  // namespace
}  // namespace heddle::bench
