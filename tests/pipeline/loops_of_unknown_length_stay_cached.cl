// The loop could write gigabytes, but `n` may as well be 1024.
// FLAGS: --isa=avx2 --kernel=k --global=1024 --disjoint --print-stage=final
// CHECK: define
// CHECK-NOT: nontemporal
kernel void k(global float* out, int n) {
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) {
    out[i] = i;
  }
}
