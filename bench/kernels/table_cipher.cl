// Ten AES-like rounds on a 16-byte block, through four tables in local memory.
#define ROUNDS 10

uint column(local const uint* t, uint a, uint b, uint c, uint d) {
  return t[a >> 24] ^ t[256 + (b >> 16 & 255)] ^ t[512 + (c >> 8 & 255)] ^ t[768 + (d & 255)];
}

kernel void encrypt(global const uint4* in, global uint4* out, global const uint* tables,
                    constant uint4* keys) {
  local uint t[1024];
  for (int i = get_local_id(0); i < 1024; i += get_local_size(0)) {
    t[i] = tables[i];
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  uint4 s = in[get_global_id(0)] ^ keys[0];
  for (int round = 1; round <= ROUNDS; round++) {
    s = (uint4)(column(t, s.x, s.y, s.z, s.w), column(t, s.y, s.z, s.w, s.x),
                column(t, s.z, s.w, s.x, s.y), column(t, s.w, s.x, s.y, s.z));
    s ^= keys[round];
  }
  out[get_global_id(0)] = s;
}
