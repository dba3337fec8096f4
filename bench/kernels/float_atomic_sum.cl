// Weighted sums by category, with a float addition made of compare-and-swap.
void add_float(volatile global float* address, float value) {
  uint seen = as_uint(*address);
  uint assumed;
  do {
    assumed = seen;
    seen =
        atomic_cmpxchg((volatile global uint*)address, assumed, as_uint(as_float(assumed) + value));
  } while (seen != assumed);
}

kernel void clear(global float* sums) {
  sums[get_global_id(0)] = 0;
}

kernel void accumulate(global const int* categories, global const float* values,
                       global const float* weights, global float* sums, int n) {
  int i = get_global_id(0);
  if (i < n) add_float(&sums[categories[i]], values[i] * weights[i]);
}
