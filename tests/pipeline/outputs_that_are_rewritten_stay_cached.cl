// FLAGS: --isa=avx2 --print-stage=final --kernel=k --global=400000000,1,1 --fix=2=1000 --disjoint
// CHECK-NOT: !nontemporal
// CHECK: store <8 x float>
// CHECK-NOT: !nontemporal
kernel void k(global float* out, global const float* in, int n) {
  for (int j = 0; j < n; ++j) {
    out[get_global_id(0) + j] = in[get_global_id(0)] + j;
  }
}
