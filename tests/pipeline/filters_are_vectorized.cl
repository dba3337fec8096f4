// FLAGS: --isa=avx512 --print-stage=final --kernel=k --global=1
// CHECK-DAG: fcmp {{.*}} <16 x float>
// CHECK-DAG: @llvm.cttz.i64
kernel void k(global float* sums, global const float* distances, int count, float cutoff) {
  float sum = 0;
  for (int j = 0; j < count; ++j) {
    if (distances[j] < cutoff) sum = sin(sum + distances[j]);
  }
  sums[get_global_id(0)] = sum;
}
