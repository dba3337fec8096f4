// FLAGS: --isa=avx2 --kernel=k --local=64,1,1 --global=4096,1,1 --print-stage=packet
// CHECK-NOT: @llvm.prefetch
// CHECK: @__heddle_barrier
// CHECK: @llvm.prefetch
kernel void k(global const float* in, global float* out, int n) {
  local float tile[64];
  float sum = 0;
  for (int first = 0; first < n; first += 4096) {
    tile[get_local_id(0)] = in[first + get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    sum += tile[63 - get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[get_global_id(0)] = sum;
}
