// FLAGS: --isa=avx512 --print-stage=regions
// CHECK-COUNT-4: define {{.*}}.region
// CHECK-NOT: define
#define ROUND \
  if (--n > 0) barrier(CLK_GLOBAL_MEM_FENCE), data[get_global_id(0)] += data[n];
#define TEN(x) x x x x x x x x x x

kernel void k(global float* data, int n) {
  TEN(TEN(ROUND))
}
