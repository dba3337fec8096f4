// A group computes a 64 x 64 block, and each work-item keeps 4 x 4 of it in registers.
#define BLOCK 64
#define DEPTH 16
#define THREADS 16
#define WORK (BLOCK / THREADS)

__attribute__((reqd_work_group_size(THREADS, THREADS, 1))) kernel void matmul(
    global const float* restrict a, global const float* restrict b, global float* restrict c,
    int n) {
  local float tileA[BLOCK][DEPTH];
  local float tileB[DEPTH][BLOCK];
  const int tx = get_local_id(0);
  const int ty = get_local_id(1);
  const int firstCol = get_group_id(0) * BLOCK;
  const int firstRow = get_group_id(1) * BLOCK;

  float sum[WORK][WORK] = {{0.0f}};
  for (int t = 0; t < n; t += DEPTH) {
    for (int w = 0; w < WORK; w++) {
      tileA[ty + w * THREADS][tx] = a[(firstRow + ty + w * THREADS) * n + t + tx];
      tileB[ty][tx + w * THREADS] = b[(t + ty) * n + firstCol + tx + w * THREADS];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int k = 0; k < DEPTH; k++) {
      float fromB[WORK];
      for (int j = 0; j < WORK; j++) {
        fromB[j] = tileB[k][tx + j * THREADS];
      }
      for (int i = 0; i < WORK; i++) {
        float fromA = tileA[ty + i * THREADS][k];
        for (int j = 0; j < WORK; j++) {
          sum[i][j] += fromA * fromB[j];
        }
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  for (int i = 0; i < WORK; i++) {
    for (int j = 0; j < WORK; j++) {
      c[(firstRow + ty + i * THREADS) * n + firstCol + tx + j * THREADS] = sum[i][j];
    }
  }
}
