// FLAGS: --kernel=k --isa=avx512 --local=1,1,1 --disjoint --print-stage=packet
// CHECK: define
// CHECK-NOT: <16 x float>
kernel void k(global float* sums, global const float* x, global const int* places, int n) {
  float sum = 0;
  for (int i = 0; i < n; ++i) {
    sum += x[i] * x[places[i] + get_group_id(0)];
  }
  sums[get_group_id(0)] = sum;
}
