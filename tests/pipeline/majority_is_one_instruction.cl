// FLAGS: --isa=avx512 --print-stage=final
// CHECK: @llvm.x86.avx512.pternlog.d.512({{.*}}, i32 232)
kernel void k(global uint* a, global const uint* b, global const uint* c) {
  const size_t i = get_global_id(0);
  a[i] = (a[i] & b[i]) | (c[i] & (a[i] ^ b[i]));
}
