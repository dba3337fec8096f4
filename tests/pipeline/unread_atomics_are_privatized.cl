// FLAGS: --isa=avx512 --print-stage=final --kernel=k --disjoint
// Only `counts` gets a private copy, since the kernel uses the result of its update of `tickets`.
// CHECK: alloca [256 x <16 x i32>]
// CHECK-NOT: alloca [
// CHECK: atomicrmw add {{.*}} monotonic
kernel void k(global int* bins, global int* counts, global int* tickets) {
  const size_t i = get_global_id(0);
  atomic_inc(&counts[bins[i]]);
  bins[i] = atomic_inc(&tickets[bins[i]]);
}
