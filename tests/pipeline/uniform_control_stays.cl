// FLAGS: --isa=avx512 --print-stage=packet --kernel=k --local=16,1,1
// CHECK-NOT: x i1>
// CHECK: @llvm.fma.v16f32
// CHECK-NOT: x i1>
kernel void k(global float* data, global const float* weights, int count) {
  float sum = data[get_local_id(0)];
  for (int i = 0; i < count; ++i) {
    if (weights[i] > 0) sum = sum * weights[i] + weights[i + count];
  }
  data[get_local_id(0)] = sum;
}
