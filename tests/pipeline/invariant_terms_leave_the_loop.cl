// FLAGS: --isa=avx512 --print-stage=final
// CHECK: add <16 x i32> %{{.*}}, splat (i32 12345)
// CHECK: phi <16 x i32>
// CHECK: @llvm.fshl
// CHECK-NOT: splat (i32 12345)
// CHECK: br i1
kernel void k(global uint* values, global const uint* keys, int rounds) {
  uint a = values[get_global_id(0)], key = keys[get_global_id(0)];
  for (int round = 0; round < rounds; ++round) {
    a = rotate(a, 7u) + key + a + 12345u;
  }
  values[get_global_id(0)] = a;
}
