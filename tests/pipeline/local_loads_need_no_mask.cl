// FLAGS: --isa=avx512 --print-stage=packet --kernel=k --local=16,16,1
// CHECK-LABEL: define
// CHECK-NOT: masked.{{load|gather}}
// CHECK: load <4 x float>, ptr addrspace(3)
// CHECK-NOT: masked.{{load|gather}}
kernel void k(global float* out, int width) {
  local float tile[16][17];
  int x = get_local_id(0);
  int y = get_local_id(1);
  tile[y][x] = x * 0.5f + y;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_global_id(0) < width) out[get_global_id(1) * width + get_global_id(0)] = tile[x][y];
}
