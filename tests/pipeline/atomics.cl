// FLAGS: --isa=avx512 --print-stage=final --kernel=k --local=16,1,1
// Local updates take no lock, and the lanes of a global one are summed first.
// CHECK-NOT: atomicrmw {{.*}}addrspace(3)
// CHECK: atomicrmw add ptr addrspace(1)
// CHECK-NOT: atomicrmw
kernel void k(global const int* bins, local int* counts, global int* total) {
  atomic_add(total, atomic_inc(&counts[bins[get_global_id(0)]]));
}
