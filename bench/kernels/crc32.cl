// The checksum of each message, a byte at a time, with the table in local memory.
kernel void crc32(global const uchar* bytes, global const uint* starts, global uint* checksums) {
  local uint table[256];
  for (uint i = get_local_id(0); i < 256; i += get_local_size(0)) {
    uint entry = i;
    for (int bit = 0; bit < 8; bit++) {
      entry = entry & 1 ? 0xEDB88320u ^ (entry >> 1) : entry >> 1;
    }
    table[i] = entry;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  size_t message = get_global_id(0);
  uint crc = ~0u;
  for (uint i = starts[message]; i < starts[message + 1]; i++) {
    crc = table[(crc ^ bytes[i]) & 0xFF] ^ (crc >> 8);
  }
  checksums[message] = ~crc;
}
