#include <complex>
#include <numbers>

#include "harness/workload.h"

namespace heddle::bench {
namespace {

// Each work-item computes `side` x `side` elements.
void matrixProduct(Workload& work, int n, int side) {
  const auto a = work.random<float>(n * n);
  const auto b = work.random<float>(n * n);
  const auto c = work.output<float>(n * n);

  work.launch("matmul", {n / side, n / side}, {16, 16}, a, b, c, n);
  work.expect(c, 1e-4, [&](int i) {
    return sumOf(n,
                 [&, row = i / n, col = i % n](int k) { return a[row * n + k] * b[k * n + col]; });
  });
  work.flops = 2.0 * n * n * n;
}

const Benchmark kMatmulNaive("matmul_naive",
                             [](Workload& work) { matrixProduct(work, work.size(320, 48), 1); });

const Benchmark kMatmulTiled("matmul_tiled",
                             [](Workload& work) { matrixProduct(work, work.size(512, 48), 1); });

const Benchmark kMatmulRegisters("matmul_registers", [](Workload& work) {
  matrixProduct(work, work.size(512, 128), 4);
});

struct MatrixVector {
  explicit MatrixVector(Workload& work)
      : rows(work.size(4000, 150)),
        cols(work.size(2000, 300)),
        matrix(work.random<float>(rows * cols)),
        x(work.random<float>(cols)),
        y(work.output<float>(rows)) {
    work.expect(y, 2e-4, [&](int row) {
      return sumOf(cols, [&](int col) { return matrix[row * cols + col] * x[col]; });
    });
    work.bytes = matrix.size_bytes();
  }

  int rows;
  int cols;
  Array<float> matrix;
  Array<float> x;
  Array<float> y;
};

const Benchmark kMatvecItem("matvec_row_per_item", [](Workload& work) {
  const auto [rows, cols, matrix, x, y] = MatrixVector(work);
  work.launch("matvec", {roundUp(rows, 64)}, {64}, matrix, x, y, rows, cols);
});

const Benchmark kMatvecGroup("matvec_row_per_group", [](Workload& work) {
  const auto [rows, cols, matrix, x, y] = MatrixVector(work);
  work.launch("matvec", {rows * 128}, {128}, matrix, x, y, cols, LocalMemory{128 * sizeof(float)});
});

// Rows of 4 to 27 entries in a band, as a mesh gives them.
const Benchmark kSparseRows("sparse_rows", [](Workload& work) {
  const int rows = work.size(250'000, 1'000);
  int entries = 0;
  const auto start = work.input<int>(rows + 1, [&](int row) {
    return row == 0 ? 0 : entries += static_cast<int>(work.draw(4, 28));
  });

  const auto columns = work.output<int>(entries);
  for (int row = 0; row < rows; ++row) {
    for (int j = start[row]; j < start[row + 1]; ++j) {
      columns[j] = static_cast<int>(work.draw(std::max(row - 2000, 0), std::min(row + 2000, rows)));
    }
    std::sort(columns.begin() + start[row], columns.begin() + start[row + 1]);
  }
  const auto values = work.random<float>(entries);
  const auto x = work.random<float>(rows);
  const auto y = work.output<float>(rows);

  work.launch("spmv", {roundUp(rows, 128)}, {128}, start, columns, values, x, y, rows);
  work.expect(y, 1e-5, [&](int row) {
    return sumOf(start[row + 1] - start[row],
                 [&](int j) { return values[start[row] + j] * x[columns[start[row] + j]]; });
  });
  work.bytes = 8.0 * entries + 12.0 * rows;
});

// A batch of transforms, checked against the definition.
const Benchmark kFft("fft", [](Workload& work) {
  const int length = work.size(1024, 128);
  const int batch = work.size(256, 3);
  const auto signal = work.random<float>(2 * length * batch);
  auto to = work.output<float>(signal.size());
  auto spare = work.output<float>(signal.size());

  auto from = signal;
  for (int span = 1; span < length; span *= 2) {
    work.launch("fft_pass", {length / 2, batch}, {64, 1}, from, to, span);
    from = to;
    std::swap(to, spare);
  }

  std::vector<std::complex<double>> roots(length);
  for (int k = 0; k < length; ++k) {
    roots[k] = std::polar(1.0, -2 * std::numbers::pi * k / length);
  }
  work.expect(from, 1e-4, [&](int i) {
    const int frequency = i / 2 % length;
    const float* row = &signal[i / (2 * length) * (2 * length)];
    return sumOf(length, [&](int k) {
      const std::complex<double> root = roots[k * frequency & (length - 1)];
      return i % 2 == 0 ? row[2 * k] * root.real() - row[2 * k + 1] * root.imag()
                        : row[2 * k] * root.imag() + row[2 * k + 1] * root.real();
    });
  });
});

}  // namespace
}  // namespace heddle::bench
