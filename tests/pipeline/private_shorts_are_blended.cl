// FLAGS: --isa=avx2 --kernel=k --local=8,1,1 --print-stage=packet
// AVX2 has no masked store of shorts, but the other lanes' places are this thread's too.
// CHECK: [[OLD:%[0-9]+]] = load <8 x i16>, ptr [[PLACE:%[0-9]+]],
// CHECK-NEXT: [[NEW:%[0-9]+]] = select <8 x i1> {{.*}}, <8 x i16> [[OLD]]
// CHECK-NEXT: store <8 x i16> [[NEW]], ptr [[PLACE]],
kernel void k(global const int* in, global int* out, int rounds) {
  short seen[64];
  const int count = in[get_global_id(0)];
  for (int i = 0; i < count; ++i) {
    seen[i] = count * i;
  }
  int sum = 0;
  for (int i = 0; i < rounds; ++i) {
    sum = sum * 3 + seen[i];
  }
  out[get_global_id(0)] = sum;
}
