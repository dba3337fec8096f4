// An exclusive scan of two elements per work-item, after Blelloch.
kernel void scan(global const int* in, global int* out, local int* tree) {
  int lid = get_local_id(0);
  int gid = get_global_id(0);
  int n = 2 * get_local_size(0);
  tree[2 * lid] = in[2 * gid];
  tree[2 * lid + 1] = in[2 * gid + 1];

  int offset = 1;
  for (int active = n >> 1; active > 0; active >>= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < active) tree[offset * (2 * lid + 2) - 1] += tree[offset * (2 * lid + 1) - 1];
    offset <<= 1;
  }
  if (lid == 0) tree[n - 1] = 0;

  for (int active = 1; active < n; active <<= 1) {
    offset >>= 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < active) {
      int left = offset * (2 * lid + 1) - 1;
      int right = offset * (2 * lid + 2) - 1;
      int sum = tree[left];
      tree[left] = tree[right];
      tree[right] += sum;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  out[2 * gid] = tree[2 * lid];
  out[2 * gid + 1] = tree[2 * lid + 1];
}
