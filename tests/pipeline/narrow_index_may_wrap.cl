// FLAGS: --isa=avx512 --print-stage=packet
// An 8-bit index is tested at run time, and gathers where it wraps.
kernel void k(global int* out, global const int* in, uchar shift) {
  // CHECK: br i1 {{.*}}label %fast, label %slow
  // CHECK: load <16 x i32>
  // CHECK: @llvm.masked.gather
  out[get_global_id(0)] = in[(uchar)(get_global_id(0) + shift)];
}
