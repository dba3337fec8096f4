// FLAGS: --isa=avx512 --print-stage=packet --options=-cl-std=CL3.0
// CHECK: @llvm.masked.gather.v16i32
// CHECK-NOT: load i8
kernel void k(global int* values, global const uchar* bytes) {
  const int index = values[get_global_id(0)];
  if (index > 0) values[get_global_id(0)] = bytes[index];
  sub_group_barrier(0);
}
