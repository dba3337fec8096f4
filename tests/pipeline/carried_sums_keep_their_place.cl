// FLAGS: --kernel=k --isa=avx512 --local=1024,1,1 --disjoint --print-stage=regions
// Before and after the addition, the sums of a packet of 16 vectors lie in the same 1024 bytes.
// CHECK: ptr %5, i64 960
// CHECK-NOT: ptr %5, i64 1024
kernel void k(global float* sums, global const float* x, int n) {
  local float tile[1024];
  const int own = get_local_id(0);
  float sum = 0;
  for (int i = 0; i < n; i += 1024) {
    tile[own] = x[i + own];
    barrier(CLK_LOCAL_MEM_FENCE);
    sum += tile[1023 - own];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  sums[get_global_id(0)] = sum;
}
