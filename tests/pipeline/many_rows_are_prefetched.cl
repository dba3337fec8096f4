// FLAGS: --isa=avx512 --print-stage=packet --kernel=k --disjoint --global=4096,1,1 --fix=2=2000
// CHECK-COUNT-32: call void @llvm.prefetch
kernel void k(global const float* rows, global float* sums, int width) {
  const int row = get_global_id(0);
  float sum = 0;
  for (int column = 0; column < width; ++column) {
    sum += rows[row * width + column];
  }
  sums[row] = sum;
}
