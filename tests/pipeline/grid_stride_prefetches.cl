// FLAGS: --isa=avx512 --print-stage=packet
// CHECK: @llvm.prefetch
kernel void k(global float* data, int n) {
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) {
    data[i] += 1;
  }
}
