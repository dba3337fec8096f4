// FLAGS: --isa=avx512 --print-stage=packet
// Either side may run after the other has stored, so neither can give up.
// CHECK: define
// CHECK-NOT: ret i1 false
kernel void k(global int* a, global int* b, int n) {
  const int i = get_global_id(0);
  if (a[i] > 0) {
    a[i] += b[min(i + 1, n)];
  } else {
    b[i + n] -= a[max(i - 1, n)];
  }
}
