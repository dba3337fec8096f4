// FLAGS: --isa=avx512 --print-stage=final --kernel=k --disjoint --rival
// CHECK: @llvm.uadd.sat.v16i8
// CHECK-NOT: shufflevector
kernel void k(global uchar16* a, global const uchar16* b) {
  const size_t i = get_global_id(0);
  a[i] = add_sat(a[i], b[i]);
}
