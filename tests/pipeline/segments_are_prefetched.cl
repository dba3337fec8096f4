// FLAGS: --kernel=k --isa=avx512 --global=65536,1,1 --disjoint --print-stage=final
// Only the segments that are read in their order.
// CHECK: @llvm.prefetch
// CHECK-NOT: @llvm.prefetch
kernel void k(global float* values, global const int* places, global const int* starts,
              global const int* chosen) {
  const int i = get_global_id(0);
  float sum = 0;
  for (int j = starts[i]; j < starts[i + 1]; ++j)
    sum += values[places[j]];
  for (int j = starts[chosen[i]]; j < starts[chosen[i] + 1]; ++j)
    sum += values[places[j]];
  values[65536 + i] = sum;
}
