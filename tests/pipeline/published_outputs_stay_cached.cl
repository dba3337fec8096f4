// FLAGS: --isa=avx2 --print-stage=final --kernel=k --global=500000000,1,1 --disjoint
// FLAGS: --options=-cl-std=CL3.0
// CHECK-NOT: !nontemporal
// CHECK: store <8 x float>
// CHECK-NOT: !nontemporal
kernel void k(global float* out, global const float* in, global atomic_int* progress) {
  out[get_global_id(0)] = 2 * in[get_global_id(0)];
  atomic_store_explicit(progress, get_global_id(0), memory_order_release);
}
