// FLAGS: --isa=avx512 --print-stage=final --kernel=k --global=32000,16008,1 --disjoint
// CHECK-NOT: !nontemporal
// CHECK: store <16 x float>
// CHECK-NOT: !nontemporal
kernel void k(global float* out, global const float* in) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  out[x * 16008 + y] = in[y * 32000 + x];
}
