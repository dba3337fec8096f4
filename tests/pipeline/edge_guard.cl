// FLAGS: --isa=avx512 --print-stage=packet
// Unmasked packets give up at the edge, where masked ones take over.
// CHECK-LABEL: define
// CHECK-NOT: masked
// CHECK: ret i1 false
// CHECK-NOT: masked
// CHECK-LABEL: define
// CHECK: @llvm.masked.store
kernel void k(global float* data, int n) {
  const int i = get_global_id(0);
  if (i < n) data[i] *= 2;
}
