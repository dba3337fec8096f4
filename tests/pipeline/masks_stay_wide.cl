// FLAGS: --isa=avx2 --print-stage=final
// CHECK-NOT: phi <8 x i1>
// CHECK: phi <8 x i32>
// CHECK-NOT: phi <8 x i1>
kernel void k(global float* data) {
  float x = data[get_global_id(0)];
  while (x < 100) {
    x = x * x + 1;
  }
  data[get_global_id(0)] = x;
}
