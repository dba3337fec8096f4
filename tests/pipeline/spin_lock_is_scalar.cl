// FLAGS: --isa=avx512 --print-stage=plan
// CHECK: locked.item: 1x1x1
kernel void locked(global int* lock, global int* sum) {
  while (atomic_cmpxchg(lock, 0, 1) != 0) {
  }
  *sum += 1;
  atomic_xchg(lock, 0);
}
