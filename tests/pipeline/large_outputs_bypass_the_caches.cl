// FLAGS: --isa=avx2 --print-stage=final --kernel=k --global=500000000,1,1 --disjoint
// CHECK: store <8 x float> {{.*}}, align 32, !nontemporal
// CHECK: sfence
kernel void k(global float* out, global const float* in) {
  out[get_global_id(0)] = 2 * in[get_global_id(0)];
}
