// FLAGS: --kernel=k --isa=avx512 --local=64,1,1 --global=4096,1,1 --print-stage=packet
// CHECK: @llvm.prefetch
kernel void k(global const float* in, global float* out) {
  local float tile[64];
  tile[get_local_id(0)] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) out[get_group_id(0)] = tile[1] + tile[63];
}
