// Kernels that read the same memory down a column of the grid run in another order.
#include "optimizations/harness.h"

namespace heddle::test {
namespace {

constexpr int kDepth = 2000;

// Each work-item adds a sum over its column, and ADDEND, to a cell of its own.
constexpr const char* kColumnSums = R"(
    kernel void k(global int* cells, global const int* table, int depth) {
      const int x = get_global_id(0) - get_global_offset(0);
      const int y = get_global_id(1) - get_global_offset(1);
      int sum = ADDEND;
      for (int row = 0; row < depth; ++row)
        sum += (table[row * get_global_size(0) + x] + y * (row + 1)) / (row + 1);
      cells[get_global_linear_id()] += sum;
    })";

void checkEachItemRunsOnce(const std::string& addend, const Range& range) {
  const std::size_t width = range.global[0];
  const std::size_t count = width * range.global[1] * range.global[2];
  std::vector<int> table(kDepth * width);
  for (std::size_t index = 0; index < table.size(); ++index) {
    table[index] = static_cast<int>((index % width + 1) * (index / width + 1));
  }

  const Firings firings;
  const Buffer<int> cells((std::vector<int>(count)));
  const Buffer<int> columns(table);
  const Kernel kernel = Program(kColumnSums, "-cl-std=CL3.0 -DADDEND=" + addend).kernel("k");
  // The first launch has bands of another height than those that follow.
  constexpr int kLaunches = 3;
  for (int launch = 0; launch < kLaunches; ++launch) {
    kernel.set(cells, columns, kDepth).run(range);
  }

  std::vector<int> expected(count);
  for (std::size_t index = 0; index < count; ++index) {
    const std::size_t y = index / width % range.global[1];
    expected[index] = kLaunches * kDepth * static_cast<int>((index % width) + 1 + y);
  }
  EXPECT_EQ(cells.read(), expected);
  EXPECT_TRUE(firings.include("group-swizzling"));
}

TEST(Bands, CoverRaggedGrids) {
  if (ranAloneWith({.code = Code::General, .threads = 3})) return;
  for (const char* addend : {"0", "get_local_id(1)/64"}) {
    SCOPED_TRACE(addend);
    checkEachItemRunsOnce(addend, {.global = {37, 43, 2}, .local = {8, 2, 1}});
    checkEachItemRunsOnce(addend, {.global = {150, 37, 1}, .local = {16, 1, 1}});
    checkEachItemRunsOnce(addend, {.global = {5, 70, 3}, .local = {5, 3, 2}, .offset = {3, 2, 1}});
  }
}

// On one thread, each group of a grid of 4 by 4 notes its turn.
std::vector<int> turnsWhenReading(const std::string& index) {
  const Program program(R"(
      kernel void k(global int* turns, global const int* table, int depth) {
        const int x = get_group_id(0), y = get_group_id(1);
        int sum = 0;
        for (int row = 0; row < depth; ++row) sum += table[INDEX];
        turns[y * 4 + x] = sum + turns[16]++;
      })",
                        "-DINDEX=" + index);
  const Buffer<int> turns(std::vector<int>(17));
  const Buffer<int> table(std::vector<int>(64));
  program.run("k", {.global = {4, 4}, .local = {1, 1}}, turns, table, 4);
  return turns.read();
}

TEST(Bands, AreOnlyForKernelsThatRereadColumns) {
  if (ranAloneWith({.code = Code::General, .threads = 1})) return;
  const std::vector<int> inBands{0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15, 16};
  EXPECT_EQ(turnsWhenReading("row*4+x"), inBands);
  EXPECT_EQ(turnsWhenReading("row*4+y"), iota(17));
  EXPECT_EQ(turnsWhenReading("row*16+y*4+x"), iota(17));
}

}  // namespace
}  // namespace heddle::test
