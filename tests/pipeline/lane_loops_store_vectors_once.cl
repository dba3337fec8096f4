// FLAGS: --isa=avx512 --print-stage=final
// CHECK-NOT: extractelement {{.*}}, i64 %
// CHECK: atomicrmw
// CHECK-NOT: insertelement {{.*}}, i64 %
kernel void k(global int* counts, global int* keys) {
  keys[get_global_id(0)] = atomic_inc(&counts[keys[get_global_id(0)]]);
}
