// FLAGS: --isa=avx512 --print-stage=plan --kernel=k --disjoint
// CHECK-NOT: in 1 of 16{{$}}
// CHECK: k.item: 16x1x1 along 0 in 1 of 16, masked
#define FOUR(x) x x x x

kernel void k(global uint16* values) {
  uint16 a = values[get_global_id(0)], b = a.s123456789abcdef0;
  FOUR(FOUR(a = rotate(a + b, (uint16)7); b = (b ^ a) + 0x9E3779B9u; a ^= b >> 3;
            a += b.sfedcba9876543210;))
  values[get_global_id(0)] = a ^ b;
}
