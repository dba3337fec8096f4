// FLAGS: --kernel=k --isa=avx512 --global=1,1,1 --emit-asm
// CHECK: vrsqrt14ps %xmm
kernel void k(global float* x) {
  *x = native_rsqrt(*x);
}
