kernel void matvec(global const float* matrix, global const float* x, global float* y, uint cols,
                   local float* partial) {
  uint lid = get_local_id(0);
  global const float* row = matrix + get_group_id(0) * cols;

  float sum = 0.0f;
  for (uint col = lid; col < cols; col += get_local_size(0)) {
    sum += row[col] * x[col];
  }
  partial[lid] = sum;

  for (uint stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < stride) partial[lid] += partial[lid + stride];
  }
  if (lid == 0) y[get_group_id(0)] = partial[0];
}
