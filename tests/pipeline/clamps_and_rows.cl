// FLAGS: --isa=avx512 --print-stage=packet --kernel=k --global=1000000,1,1
// CHECK-LABEL: define
// CHECK-NOT: gather
// CHECK-LABEL: define
kernel void k(global float* out, global const float* in, int width) {
  const int x = get_global_id(0) % width;
  const int y = get_global_id(0) / width;
  out[get_global_id(0)] = in[y * width + max(x - 1, 0)] + in[y * width + min(x + 1, width - 1)];
}
