kernel void matvec(global const float* matrix, global const float* x, global float* y, int rows,
                   int cols) {
  int row = get_global_id(0);
  if (row < rows) {
    float sum = 0.0f;
    for (int col = 0; col < cols; col++) {
      sum += matrix[row * cols + col] * x[col];
    }
    y[row] = sum;
  }
}
