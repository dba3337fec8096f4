// Each sub-group takes a row at a time.
kernel void softmax(global const float* in, global float* out, int rows, int columns) {
  int lane = get_sub_group_local_id();
  int lanes = get_sub_group_size();
  int first = get_group_id(0) * get_num_sub_groups() + get_sub_group_id();

  for (int row = first; row < rows; row += get_num_groups(0) * get_num_sub_groups()) {
    global const float* x = in + row * columns;
    global float* y = out + row * columns;

    float greatest = -INFINITY;
    for (int i = lane; i < columns; i += lanes) {
      greatest = fmax(greatest, x[i]);
    }
    greatest = sub_group_reduce_max(greatest);

    float sum = 0.0f;
    for (int i = lane; i < columns; i += lanes) {
      sum += y[i] = exp(x[i] - greatest);
    }
    sum = sub_group_reduce_add(sum);

    for (int i = lane; i < columns; i += lanes) {
      y[i] /= sum;
    }
  }
}
