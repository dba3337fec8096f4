// FLAGS: --isa=avx512 --print-stage=final --kernel=k --local=16,16 --global=32000,16000 --disjoint
// CHECK: store <16 x float> {{.*}}, align 64, !nontemporal
kernel void k(global float* out, global const float* in) {
  local float tile[16][17];
  const int x = get_local_id(0);
  const int y = get_local_id(1);
  tile[y][x] = in[get_global_id(1) * 32000 + get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  const int column = get_group_id(1) * 16 + x;
  if (column < 15990) out[(get_group_id(0) * 16 + y) * 16000 + column] = tile[x][y];
}
