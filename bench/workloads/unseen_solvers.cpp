// Held-out kernels that search for an answer: root finding and backtracking.
#include <bit>
#include <cmath>

#include "harness/workload.h"
#include "workloads/inputs.h"

namespace heddle::bench {
namespace {

const Benchmark kBondYield("unseen", "bond_yield", [](Workload& work) {
  struct Bond {
    float price, coupon, firstPayment;
    int payments;
  };
  const int count = work.size(1 << 15, 1 << 8);
  const auto expected = work.random<float>(count, 0.005, 0.12);
  const auto bonds = work.input<Bond>(count, [&](int id) {
    Bond bond{.coupon = static_cast<float>(work.draw(0.5, 5)),
              .firstPayment = static_cast<float>(work.draw(0.05, 0.5)),
              .payments = drawInt(work, 2, 61)};
    const auto discount = [&](int i) {
      return std::exp(-expected[id] * (bond.firstPayment + 0.5 * i));
    };
    bond.price = bond.coupon * sumOf(bond.payments, discount) + 100 * discount(bond.payments - 1);
    return bond;
  });
  const auto yields = work.output<float>(count);

  work.launch("solve_yield", {count}, {128}, bonds, yields);
  work.expect(yields, 1e-5, [&](int i) { return expected[i]; });
});

// The squares of the next row that are attacked along columns and along each diagonal.
struct Board {
  std::uint32_t columns, left, right, padding;
};

// Calls `visit` for each way to fill the board until it has `queens` queens.
void placeQueens(const Board& board, int size, int queens,
                 const std::function<void(const Board&)>& visit) {
  if (std::popcount(board.columns) == queens) {
    visit(board);
    return;
  }
  for (std::uint32_t queen = 1; queen < 1U << size; queen *= 2) {
    if (((board.columns | board.left | board.right) & queen) != 0) continue;
    placeQueens({board.columns | queen, (board.left | queen) << 1, (board.right | queen) >> 1},
                size, queens, visit);
  }
}

const Benchmark kNQueens("unseen", "n_queens", [](Workload& work) {
  const int size = work.size(12, 8);
  std::vector<Board> boards;
  placeQueens({}, size, 4, [&](const Board& board) { boards.push_back(board); });
  const int count = static_cast<int>(boards.size());
  const auto solutions = work.output<int>(count);

  work.launch("complete", {roundUp(count, 64)}, {64}, upload(work, boards), count, size, solutions);
  work.expect(solutions, 0, [&](int i) {
    int found = 0;
    placeQueens(boards[i], size, size, [&](const Board&) { ++found; });
    return found;
  });
});

}  // namespace
}  // namespace heddle::bench
