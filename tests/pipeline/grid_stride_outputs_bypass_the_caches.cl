// FLAGS: --isa=avx2 --print-stage=final --kernel=k --global=30720,1,1 --fix=2=500000003 --disjoint
// CHECK: store <8 x float> {{.*}}, align 32, !nontemporal
// CHECK: sfence
kernel void k(global float* out, global const float* in, int n) {
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) {
    out[i] = 2 * in[i];
  }
}
