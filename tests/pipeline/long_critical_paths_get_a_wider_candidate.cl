// FLAGS: --isa=avx512 --print-stage=packet --kernel=k --disjoint --rival
// CHECK: define
// CHECK-COUNT-4: load <16 x i32>
// CHECK: ret
#define FOUR(x) x x x x

kernel void k(global uint* values) {
  uint a = values[get_global_id(0)], b = 1;
  FOUR(FOUR(FOUR(FOUR(a = rotate(a + b, 7u); b = (b ^ a) + 0x9E3779B9u; a ^= b >> 3;))))
  values[get_global_id(0)] = a;
}
