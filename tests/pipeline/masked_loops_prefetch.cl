// FLAGS: --kernel=k --isa=avx512 --local=64,1,1 --global=4096,1,1 --print-stage=packet
// CHECK: @llvm.prefetch
kernel void k(global float* rows, int width) {
  for (int i = get_local_id(0); i < width; i += get_local_size(0)) {
    rows[get_group_id(0) * width + i] += 1;
  }
}
