#define BINS 256

kernel void histogram(global const uchar* data, int n, global uint* totals) {
  local uint counts[BINS];
  for (int bin = get_local_id(0); bin < BINS; bin += get_local_size(0)) {
    counts[bin] = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int i = get_global_id(0); i < n; i += get_global_size(0)) {
    atomic_inc(&counts[data[i]]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int bin = get_local_id(0); bin < BINS; bin += get_local_size(0)) {
    atomic_add(&totals[bin], counts[bin]);
  }
}
