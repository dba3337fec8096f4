// FLAGS: --isa=avx512 --kernel=k --local=16,1,1 --print-stage=final
// All fields are treated alike, so nothing that was loaded is shuffled.
// CHECK-COUNT-3: load <16 x float>
// CHECK-NOT: shufflevector
// CHECK: ret void
kernel void k(global float* out, global const float* in) {
  const size_t i = get_local_id(0);
  vstore3(fabs(vload3(i, in) * (float3)(3, 5, 7)) + 4, i, out);
}
