// Held-out kernels on graphs, sparse matrices and hash tables.
#include <set>

#include "harness/workload.h"
#include "workloads/inputs.h"

namespace heddle::bench {
namespace {

struct Graph {
  Array<int> firstEdge;
  Array<int> targets;

  std::span<int> neighbours(int node) const {
    return targets.subspan(firstEdge[node], firstEdge[node + 1] - firstEdge[node]);
  }
};

// Sorted lists of at most 30 neighbours. Most lists are short, and most neighbours are near.
Graph randomGraph(Workload& work, int nodes) {
  std::vector<int> firstEdge{0};
  std::vector<int> targets;
  for (int node = 0; node < nodes; ++node) {
    std::set<int> neighbours;
    for (int left = drawInt(work, 2, drawInt(work, 4, 32)); left > 0; --left) {
      const int reach = work.draw(0, 1) < 0.8 ? 48 : nodes;
      neighbours.insert((node + drawInt(work, 1, reach)) % nodes);
    }
    targets.insert(targets.end(), neighbours.begin(), neighbours.end());
    firstEdge.push_back(static_cast<int>(targets.size()));
  }
  return {upload(work, firstEdge), upload(work, targets)};
}

const Benchmark kTriangleCount("unseen", "triangle_count", [](Workload& work) {
  const int nodes = work.size(1 << 14, 1 << 9);
  const Graph graph = randomGraph(work, nodes);
  const auto triangles = work.output<int>(nodes);

  work.launch("count_triangles", {nodes}, {128}, graph.firstEdge, graph.targets, triangles);
  work.expect(triangles, 0, [&](int node) {
    int count = 0;
    for (const int second : graph.neighbours(node)) {
      for (const int third : graph.neighbours(second)) {
        count += std::ranges::binary_search(graph.neighbours(node), third);
      }
    }
    return count;
  });
});

const Benchmark kLabelPropagation("unseen", "label_propagation", [](Workload& work) {
  const int nodes = work.size(1 << 15, 1 << 9);
  const Graph graph = randomGraph(work, nodes);
  auto labels = work.input<int>(nodes, [](int node) { return node; });
  std::vector<int> expected(labels.begin(), labels.end());

  for (int round = 0; round < 3; ++round) {
    const auto next = work.output<int>(nodes);
    work.launch("propagate", {nodes}, {128}, graph.firstEdge, graph.targets, labels, next);
    labels = next;

    const auto old = expected;
    for (int node = 0; node < nodes; ++node) {
      std::map<int, int> votes;
      for (const int other : graph.neighbours(node)) {
        ++votes[old[other]];
      }
      expected[node] =
          std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
    }
  }
  work.expect(labels, 0, [&](int node) { return expected[node]; });
});

const Benchmark kRandomWalks("unseen", "random_walks", [](Workload& work) {
  const int nodes = work.size(1 << 16, 1 << 9);
  const int walks = work.size(1 << 15, 1 << 9);
  const Graph graph = randomGraph(work, nodes);
  const auto sources = work.random<int>(walks, 0, nodes);
  const auto seeds = randomWords(work, walks);
  const auto visits = work.output<int>(nodes);

  work.launch("clear", {nodes}, {256}, visits);
  work.launch("walk", {walks}, {128}, graph.firstEdge, graph.targets, sources, seeds, visits);
  const auto advance = [](std::uint32_t state) { return state * 1664525 + 1013904223; };
  std::vector<int> expected(nodes);
  for (int walk = 0; walk < walks; ++walk) {
    int node = sources[walk];
    for (auto state = advance(seeds[walk]); state >> 24 >= 26; state = advance(state)) {
      const auto choices = graph.neighbours(node);
      node = choices[(state >> 8 & 0xFFFF) % choices.size()];
      ++expected[node];
    }
  }
  work.expect(visits, 0, [&](int node) { return expected[node]; });
});

const Benchmark kSparseProduct("unseen", "sparse_product", [](Workload& work) {
  const int rows = work.size(8192, 200);
  const Graph matrix = randomGraph(work, rows);
  const auto rowSizes = work.output<int>(rows);

  work.launch("count_columns", {rows * 32}, {32}, matrix.firstEdge, matrix.targets, rowSizes);
  work.expect(rowSizes, 0, [&](int row) {
    std::set<int> columns;
    for (const int middle : matrix.neighbours(row)) {
      const auto reached = matrix.neighbours(middle);
      columns.insert(reached.begin(), reached.end());
    }
    return columns.size();
  });
});

const Benchmark kHashJoin("unseen", "hash_join", [](Workload& work) {
  const int rows = work.size(1 << 17, 1 << 9);
  const int probes = 4 * rows;
  const auto keys = work.random<int>(rows, 0, rows);
  const auto amounts = work.random<int>(rows, 1, 1000);
  const auto wanted = work.random<int>(probes, 0, rows);
  const auto heads = work.output<int>(rows);
  const auto next = work.output<int>(rows);
  const auto totals = work.output<int>(probes);

  work.launch("clear", {rows}, {256}, heads);
  work.launch("build", {rows}, {256}, keys, heads, next, rows - 1);
  work.launch("probe", {probes}, {256}, keys, amounts, heads, next, rows - 1, wanted, totals);
  std::vector<int> totalOfKey(rows);
  for (int row = 0; row < rows; ++row) {
    totalOfKey[keys[row]] += amounts[row];
  }
  work.expect(totals, 0, [&](int i) { return totalOfKey[wanted[i]]; });
});

const Benchmark kBloomFilter("unseen", "bloom_filter", [](Workload& work) {
  constexpr int kHashes = 5;
  const int count = work.size(1 << 16, 1 << 9);
  const int bits = 10 * count;
  const int queries = 8 * count;
  const auto keys = work.random<std::uint64_t>(count, 0, 4 * count);
  const auto wanted = work.random<std::uint64_t>(queries, 0, 4 * count);
  const auto filter = work.output<std::uint32_t>(bits / 32);
  const auto present = work.output<std::uint8_t>(queries);

  work.launch("clear", {bits / 32}, {}, filter);
  work.launch("insert", {count}, {256}, keys, filter, bits, kHashes);
  work.launch("query", {queries}, {256}, wanted, filter, bits, kHashes, present);
  const auto bitOf = [&](std::uint64_t key, int i) {
    key = (key ^ key >> 31) * 0x9E3779B97F4A7C15;
    key = (key ^ key >> 29) * 0xD6E8FEB86659FD93;
    key ^= key >> 32;
    return static_cast<std::uint32_t>(key + i * (key >> 32)) % bits;
  };
  std::vector<bool> isSet(bits);
  for (int i = 0; i < count * kHashes; ++i) {
    isSet[bitOf(keys[i / kHashes], i % kHashes)] = true;
  }
  work.expect(present, 0, [&](int query) {
    return sumOf(kHashes, [&](int i) -> bool { return isSet[bitOf(wanted[query], i)]; }) == kHashes;
  });
});

}  // namespace
}  // namespace heddle::bench
