// FLAGS: --isa=avx2 --kernel=k --global=512,256,1 --print-stage=plan
// Lanes down a column would share the sine, but load and store 4 KiB apart.
// CHECK: k.item: {{.*}} along 0
kernel void k(global const float2* in, global float2* out, int span) {
  const int x = get_global_id(0);
  const int row = get_global_id(1) * 1024;
  out[row + 2 * x - (x & span)] = in[row + x] * sin((float)x) + in[row + x + 512];
}
