// FLAGS: --isa=avx512 --print-stage=packet --kernel=k --global=4096,1,1 --fix=2=512
// CHECK-LABEL: define
// CHECK-NOT: gather
// CHECK: load <4 x float>
// CHECK-NOT: gather
// CHECK-LABEL: define
kernel void k(global const float* matrix, global float* sums, int columns) {
  float sum = 0;
  for (int i = 0; i < columns; ++i) {
    sum += matrix[get_global_id(0) * columns + i];
  }
  sums[get_global_id(0)] = sum;
}
