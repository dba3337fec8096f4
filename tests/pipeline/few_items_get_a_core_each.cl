// FLAGS: --isa=avx512 --print-stage=plan --kernel=k --global=64,1,1 --units=64
// As vectors they would keep four cores busy.
// CHECK: k.item: 1x1x1
kernel void k(global const float* rows, global float* sums, int width) {
  const int row = get_global_id(0);
  float sum = 0;
  for (int i = 0; i < width; ++i) {
    sum += rows[row * width + i];
  }
  sums[row] = sum;
}
