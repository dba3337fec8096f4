// Fills a Bloom filter by double hashing, then tests keys up to their first clear bit.
ulong scramble(ulong key) {
  key = (key ^ key >> 31) * 0x9E3779B97F4A7C15ul;
  key = (key ^ key >> 29) * 0xD6E8FEB86659FD93ul;
  return key ^ key >> 32;
}

uint bit_of(ulong hash, int i, uint bits) {
  return ((uint)hash + i * (uint)(hash >> 32)) % bits;
}

kernel void clear(global uint* filter) {
  filter[get_global_id(0)] = 0;
}

kernel void insert(global const ulong* keys, global uint* filter, uint bits, int hashes) {
  ulong hash = scramble(keys[get_global_id(0)]);
  for (int i = 0; i < hashes; i++) {
    uint bit = bit_of(hash, i, bits);
    atomic_or(&filter[bit / 32], 1u << bit % 32);
  }
}

kernel void query(global const ulong* keys, global const uint* filter, uint bits, int hashes,
                  global uchar* present) {
  ulong hash = scramble(keys[get_global_id(0)]);
  bool found = true;
  for (int i = 0; i < hashes && found; i++) {
    uint bit = bit_of(hash, i, bits);
    found = filter[bit / 32] >> bit % 32 & 1;
  }
  present[get_global_id(0)] = found;
}
