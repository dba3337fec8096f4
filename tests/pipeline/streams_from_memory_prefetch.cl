// FLAGS: --kernel=k --isa=avx512 --global=100000000,1,1 --disjoint --print-stage=packet
// CHECK: @llvm.prefetch
kernel void k(global float4* out, global const float4* in) {
  out[get_global_id(0)] = 2 * in[get_global_id(0)];
}
