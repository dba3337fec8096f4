#define GROUP 256

kernel void dot_product(global const float* a, global const float* b, global float* sums, uint n) {
  local float scratch[GROUP];
  size_t lid = get_local_id(0);

  float sum = 0.0f;
  for (size_t i = get_global_id(0); i < n; i += get_global_size(0)) {
    sum += a[i] * b[i];
  }
  scratch[lid] = sum;

  for (uint stride = GROUP / 2; stride > 0; stride /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < stride) scratch[lid] += scratch[lid + stride];
  }
  if (lid == 0) sums[get_group_id(0)] = scratch[0];
}
