// FLAGS: --isa=avx512 --kernel=k --global=1048576,1,1 --emit-asm
// The indices are known not to be negative, but not in the block that gathers.
// CHECK-NOT: vpgatherqd
// CHECK: vpgatherdd
// CHECK-NOT: vpgatherqd
kernel void k(global const uint* in, global uint* out) {
  int left = in[get_global_id(0)] & 0xffff;
  int right = in[get_global_id(0)] >> 16;
  while (left < 70000 && right < 70000) {
    if (in[left] < in[right]) {
      ++left;
    } else {
      ++right;
    }
  }
  out[get_global_id(0)] = left;
}
