#define TILE 16

kernel void matmul(global const float* a, global const float* b, global float* c, int n) {
  local float tileA[TILE][TILE];
  local float tileB[TILE][TILE];
  int tx = get_local_id(0);
  int ty = get_local_id(1);
  int col = get_group_id(0) * TILE + tx;
  int row = get_group_id(1) * TILE + ty;

  float sum = 0.0f;
  for (int t = 0; t < n; t += TILE) {
    tileA[ty][tx] = a[row * n + t + tx];
    tileB[ty][tx] = b[(t + ty) * n + col];
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int k = 0; k < TILE; k++) {
      sum += tileA[ty][k] * tileB[k][tx];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + col] = sum;
}
