// FLAGS: --isa=avx512 --print-stage=packet
// A packet that has stored cannot start again.
// CHECK: store
// CHECK-NOT: ret i1 false
kernel void k(global int* counts, global int* flags, int n) {
  const int i = get_global_id(0);
  counts[i] += 1;
  if (i < n) flags[i] = 1;
}
