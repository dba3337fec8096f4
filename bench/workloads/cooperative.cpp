// Kernels whose work-items work together: sums, scans, sorts and histograms.
#include <array>
#include <cmath>
#include <numeric>

#include "harness/workload.h"

namespace heddle::bench {
namespace {

constexpr int kGroup = 256;
constexpr LocalMemory kWordPerItem{kGroup * sizeof(int)};

const Benchmark kReduction("reduction", [](Workload& work) {
  const int n = work.size(3'000'000, 10'000);
  const auto in = work.random<float>(n);
  const auto sums = work.output<float>(roundUp(n, kGroup) / kGroup);

  work.launch("reduce", {roundUp(n, kGroup)}, {kGroup}, in, sums, kWordPerItem, n);
  work.expect(sums, 1e-5, [&](int group) {
    const int first = group * kGroup;
    return sumOf(std::min(kGroup, n - first), [&](int i) { return in[first + i]; });
  });
  work.bytes = in.size_bytes();
});

const Benchmark kDotProduct("dot_product", [](Workload& work) {
  constexpr int kGroups = 120;
  const int n = work.size(8'000'000, 70'000);
  const auto a = work.random<float>(n, 0, 1);
  const auto b = work.random<float>(n, 0, 1);
  const auto sums = work.output<float>(kGroups);

  work.launch("dot_product", {kGroups * kGroup}, {kGroup}, a, b, sums, n);
  std::array<double, kGroups> expected{};
  for (int i = 0; i < n; ++i) {
    expected[i / kGroup % kGroups] += a[i] * b[i];
  }
  work.expect(sums, 2e-6, [&](int group) { return expected[group]; });
  work.bytes = 8.0 * n;
});

// Expects each block of `out` to be what `transform` makes of that block of `in`.
template <typename Transform>
void expectBlocks(Workload& work, const Array<int>& in, const Array<int>& out, int size,
                  const Transform& transform) {
  std::vector<int> expected(in.begin(), in.end());
  for (auto block = expected.begin(); block != expected.end(); block += size) {
    transform(block, block + size);
  }
  work.expect(out, 0, [&](int i) { return expected[i]; });
}

const Benchmark kScanDoubling("scan_doubling", [](Workload& work) {
  const int n = work.size(1 << 21, 1 << 12);
  const auto in = work.random<int>(n, 0, 1000);
  const auto out = work.output<int>(n);

  work.launch("scan", {n}, {kGroup}, in, out, kWordPerItem);
  expectBlocks(work, in, out, kGroup,
               [](auto begin, auto end) { std::inclusive_scan(begin, end, begin); });
});

const Benchmark kScanTree("scan_tree", [](Workload& work) {
  const int n = work.size(1 << 21, 1 << 12);
  const auto in = work.random<int>(n, 0, 1000);
  const auto out = work.output<int>(n);

  work.launch("scan", {n / 2}, {kGroup}, in, out, LocalMemory{2 * kWordPerItem.size});
  expectBlocks(work, in, out, 2 * kGroup,
               [](auto begin, auto end) { std::exclusive_scan(begin, end, begin, 0); });
});

const Benchmark kSortLocal("sort_local", [](Workload& work) {
  const int n = work.size(1 << 18, 1 << 11);
  const auto in = work.random<int>(n, 0, 1e9);
  const auto out = work.output<int>(n);

  work.launch("sort", {n}, {kGroup}, in, out, kWordPerItem);
  expectBlocks(work, in, out, kGroup, [](auto begin, auto end) { std::sort(begin, end); });
});

const Benchmark kSortGlobal("sort_global", [](Workload& work) {
  const int n = work.size(1 << 17, 1 << 10);
  const auto keys = work.random<float>(n);

  for (int size = 2; size <= n; size *= 2) {
    for (int distance = size / 2; distance > 0; distance /= 2) {
      work.launch("sort_step", {n / 2}, {kGroup}, keys, size, distance);
    }
  }
  std::vector<float> sorted(keys.begin(), keys.end());
  std::ranges::sort(sorted);
  work.expect(keys, 0, [&](int i) { return sorted[i]; });
});

const Benchmark kSubGroupSoftmax("sub_group_softmax", [](Workload& work) {
  constexpr int kColumns = 200;
  const int rows = work.size(10'000, 50);
  const auto in = work.random<float>(rows * kColumns, -4, 4);
  const auto out = work.output<float>(in.size());

  work.buildOptions = "-cl-std=CL3.0";
  work.launch("softmax", {work.size(256, 2) * 64}, {64}, in, out, rows, kColumns);
  std::vector<double> sums(rows);
  for (int i = 0; i < rows * kColumns; ++i) {
    sums[i / kColumns] += std::exp(in[i]);
  }
  work.expect(out, 1e-6, [&](int i) { return std::exp(in[i]) / sums[i / kColumns]; });
});

const Benchmark kSubGroupScan("sub_group_scan", [](Workload& work) {
  const int n = work.size(1 << 22, 1 << 12);
  const auto in = work.random<int>(n, 0, 1000);
  const auto out = work.output<int>(n);

  work.buildOptions = "-cl-std=CL3.0";
  work.launch("scan", {n}, {kGroup}, in, out, kWordPerItem);
  expectBlocks(work, in, out, kGroup,
               [](auto begin, auto end) { std::inclusive_scan(begin, end, begin); });
  work.bytes = 8.0 * n;
});

const Benchmark kHistogram("histogram", [](Workload& work) {
  const int n = work.size(4'000'000, 50'000);
  const auto data =
      work.input<std::uint8_t>(n, [&](int) { return work.draw(0, 128) + work.draw(0, 128); });
  const auto totals = work.input<int>(256, [](int) { return 0; });

  work.launch("histogram", {64 * kGroup}, {kGroup}, data, n, totals);
  std::array<int, 256> expected{};
  for (const std::uint8_t value : data) {
    ++expected[value];
  }
  work.expect(totals, 0, [&](int bin) { return expected[bin]; });
});

}  // namespace
}  // namespace heddle::bench
