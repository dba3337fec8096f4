// FLAGS: --isa=avx2 --options=-cl-std=CL3.0 --print-stage=packet
// CHECK-NOT: load <8 x i32>
// CHECK: load atomic i32, {{.*}} acquire, align 4
// CHECK-NOT: store <8 x i32>
// CHECK: store atomic i32 {{.*}} release, align 4
kernel void k(global atomic_int* from, global atomic_int* to) {
  const int i = get_sub_group_local_id();
  const int value = atomic_load_explicit(from + i, memory_order_acquire);
  atomic_store_explicit(to + i, value, memory_order_release);
}
