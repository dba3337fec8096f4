// FLAGS: --isa=avx512 --print-stage=final --kernel=k --disjoint
// CHECK: fmul float
// CHECK-NOT: fmul float
kernel void k(global float* sums, global const int* starts, global const int* places,
              global const float* values) {
  const int row = get_global_id(0);
  float sum = 0;
  for (int j = starts[row]; j < starts[row + 1]; ++j)
    sum += values[j] * values[places[j]];
  sums[row] = sum;
}
