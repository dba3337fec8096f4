// FLAGS: --isa=avx512 --emit-asm
// CHECK-NOT: mulx
// CHECK: vpmuludq
// CHECK-NOT: mulx
kernel void k(global ulong* a, global const ulong* b) {
  const size_t i = get_global_id(0);
  a[i] = mul_hi(a[i], b[i]) + mul_hi(b[i], 0xFFFFFFFF00000001);
}
