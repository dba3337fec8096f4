// Each work-item solves a 6 by 6 system by Gaussian elimination with partial pivoting.
#define N 6

kernel void solve(global const float* matrices, global const float* rightSides,
                  global float* solutions) {
  int id = get_global_id(0);
  float a[N][N + 1];
  for (int row = 0; row < N; row++) {
    for (int col = 0; col < N; col++) {
      a[row][col] = matrices[(id * N + row) * N + col];
    }
    a[row][N] = rightSides[id * N + row];
  }

  for (int k = 0; k < N; k++) {
    int pivot = k;
    for (int row = k + 1; row < N; row++) {
      if (fabs(a[row][k]) > fabs(a[pivot][k])) pivot = row;
    }
    if (pivot != k) {
      for (int col = k; col <= N; col++) {
        float held = a[k][col];
        a[k][col] = a[pivot][col];
        a[pivot][col] = held;
      }
    }
    for (int row = k + 1; row < N; row++) {
      float factor = a[row][k] / a[k][k];
      for (int col = k + 1; col <= N; col++) {
        a[row][col] -= factor * a[k][col];
      }
    }
  }

  float x[N];
  for (int row = N - 1; row >= 0; row--) {
    float sum = a[row][N];
    for (int col = row + 1; col < N; col++) {
      sum -= a[row][col] * x[col];
    }
    x[row] = sum / a[row][row];
    solutions[id * N + row] = x[row];
  }
}
