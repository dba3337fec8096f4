// An inclusive scan of each group, after Hillis and Steele.
kernel void scan(global const uint* in, global uint* out, local uint* scratch) {
  uint lid = get_local_id(0);
  scratch[lid] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint offset = 1; offset < get_local_size(0); offset <<= 1) {
    uint earlier = lid >= offset ? scratch[lid - offset] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    scratch[lid] += earlier;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[get_global_id(0)] = scratch[lid];
}
