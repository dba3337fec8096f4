// FLAGS: --isa=avx2 --print-stage=final
// CHECK-NOT: sdiv <
// CHECK: fdiv <8 x double>
// CHECK-NOT: sdiv <
kernel void k(global int* a, global const int* b) {
  a[get_global_id(0)] /= b[get_global_id(0)];
}
