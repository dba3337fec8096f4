// FLAGS: --isa=avx512 --print-stage=plan
// The usual way to add to a float in OpenCL 1.x.
// CHECK: k.item: {{.*}} of 16
kernel void k(global const float* terms, global const int* bins, volatile global float* sums) {
  const size_t i = get_global_id(0);
  const float term = pow(terms[i], 1.5f) + sin(terms[i]) + exp(terms[i]);
  volatile global float* sum = &sums[bins[i]];
  float seen;
  do {
    seen = *sum;
  } while (atomic_cmpxchg((volatile global uint*)sum, as_uint(seen), as_uint(seen + term)) !=
           as_uint(seen));
}
