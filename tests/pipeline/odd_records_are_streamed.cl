// FLAGS: --isa=avx2 --print-stage=final --kernel=k --global=100000000,1,1 --disjoint
// CHECK-COUNT-3: store <8 x float> {{.*}}, align 32, !nontemporal
kernel void k(global float* out, global const float* in) {
  vstore3(vload3(get_global_id(0), in).zxy + 1, get_global_id(0), out);
}
