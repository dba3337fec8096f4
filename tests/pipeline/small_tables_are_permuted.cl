// FLAGS: --isa=avx512 --print-stage=final
// CHECK-NOT: gather
// CHECK: @llvm.x86.avx512.vpermi2var.d.512
// CHECK-NOT: gather
constant int kPrimes[] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61};
kernel void k(global int* values) {
  values[get_global_id(0)] = kPrimes[values[get_global_id(0)]];
}
