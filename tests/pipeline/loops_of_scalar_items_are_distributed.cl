// FLAGS: --kernel=k --isa=avx512 --local=1,1,1 --disjoint --print-stage=final
// The logarithms are computed as vectors, and summed in their order.
// CHECK: fdiv {{.*}}<16 x float>
// CHECK-NOT: fdiv {{[a-z ]*}}float
// CHECK: fadd float
// CHECK-NOT: fdiv {{[a-z ]*}}float
kernel void k(global float* sums, global const float* x, int n) {
  float sum = 0;
  for (int i = 0; i < n; ++i) {
    if (x[i] > 0) sum += log(x[i]) / (1 + get_group_id(0) * x[i]);
  }
  sums[get_group_id(0)] = sum;
}
