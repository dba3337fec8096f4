// A bitonic network that sorts each group's keys.
kernel void sort(global const uint* in, global uint* out, local uint* keys) {
  uint lid = get_local_id(0);
  keys[lid] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint size = 2; size <= get_local_size(0); size <<= 1) {
    for (uint distance = size >> 1; distance > 0; distance >>= 1) {
      uint partner = lid ^ distance;
      if (partner > lid) {
        uint mine = keys[lid];
        uint theirs = keys[partner];
        bool ascending = (lid & size) == 0;
        if ((mine > theirs) == ascending) {
          keys[lid] = theirs;
          keys[partner] = mine;
        }
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }
  out[get_global_id(0)] = keys[lid];
}
