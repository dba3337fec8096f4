// FLAGS: --kernel=k --isa=avx512 --local=16,16,1 --global=16000,16000,1 --print-stage=packet
// CHECK: @llvm.prefetch
kernel void k(global const float* in, global float* out) {
  local float tile[16][16];
  const int x = get_local_id(0);
  const int y = get_local_id(1);
  const int place = get_global_id(1) * get_global_size(0) + get_global_id(0);
  tile[y][x] = in[place];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[place] = tile[15 - y][x];
}
