// A matrix in compressed sparse rows, times a vector.
kernel void spmv(global const int* rowStart, global const int* columns, global const float* values,
                 global const float* x, global float* y, int rows) {
  int row = get_global_id(0);
  if (row >= rows) return;

  float sum = 0.0f;
  for (int j = rowStart[row]; j < rowStart[row + 1]; j++) {
    sum += values[j] * x[columns[j]];
  }
  y[row] = sum;
}
