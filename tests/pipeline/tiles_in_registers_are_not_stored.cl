// FLAGS: --isa=avx512 --kernel=k --local=16,16,1 --disjoint --print-stage=final
// One packet is the group. It reads `down` by rows, which stay in registers, and `across` by
// elements, each row of which is copied on its own.
// CHECK: [[FIRST:%[0-9]+]] = load volatile <16 x float>, ptr addrspace(1)
// CHECK-NEXT: store volatile <16 x float> [[FIRST]], ptr addrspace(3)
// CHECK-COUNT-15: store volatile <16 x float> {{.*}}, ptr addrspace(3)
// CHECK-NOT: store {{.*}} ptr addrspace(3)
// The prefetches for the next tiles are spread out.
// CHECK: @llvm.prefetch
// CHECK: @llvm.fma
// CHECK: @llvm.prefetch
// CHECK: @llvm.fma
// CHECK: @llvm.prefetch
// CHECK-NOT: store {{.*}} ptr addrspace(3)
kernel void k(global const float* a, global const float* b, global float* c) {
  local float across[16][16];
  local float down[16][16];
  const int x = get_local_id(0);
  const int y = get_local_id(1);
  float sum = 0;
  for (int tile = 0; tile < 640; tile += 16) {
    across[y][x] = a[get_global_id(1) * 640 + tile + x];
    down[y][x] = b[(tile + y) * 640 + get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < 16; ++i) {
      sum += across[y][i] * down[i][x];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[get_global_id(1) * 640 + get_global_id(0)] = sum;
}
