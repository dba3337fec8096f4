// FLAGS: --isa=avx512 --emit-asm
// CHECK: andq $-64, %rsp
// CHECK: vmovaps %zmm{{.*}}(%rsp)
// CHECK-NOT: vmovups %zmm{{.*}}(%rsp)
#define COUNT 40

kernel void k(global float* data, int rounds) {
  float live[COUNT];
#pragma unroll
  for (int i = 0; i < COUNT; ++i)
    live[i] = data[get_global_id(0) + 4096 * i];

  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int i = 0; i < COUNT; ++i)
      live[i] *= live[(i + 1) % COUNT];
  }
  data[get_global_id(0)] = live[0];
}
