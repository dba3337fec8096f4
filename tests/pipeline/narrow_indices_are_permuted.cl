// FLAGS: --isa=avx512 --print-stage=final --kernel=k --disjoint
// CHECK: icmp {{.*}}, 3841
// CHECK: @llvm.x86.avx512.vpermi2var.d.512
kernel void k(global uchar* pixels, global const uchar* curve) {
  pixels[get_global_id(0)] = curve[pixels[get_global_id(0)]];
}
