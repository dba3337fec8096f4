// Joins two tables on a key: builds chains with atomic exchanges, then sums each probe's matches.
uint hash(uint key) {
  key *= 0x9E3779B1u;
  return key ^ key >> 15;
}

kernel void clear(global int* heads) {
  heads[get_global_id(0)] = -1;
}

kernel void build(global const int* keys, global int* heads, global int* next, uint mask) {
  int row = get_global_id(0);
  next[row] = atomic_xchg(&heads[hash(keys[row]) & mask], row);
}

kernel void probe(global const int* keys, global const int* amounts, global const int* heads,
                  global const int* next, uint mask, global const int* wanted, global int* totals) {
  int key = wanted[get_global_id(0)];
  int total = 0;
  for (int row = heads[hash(key) & mask]; row >= 0; row = next[row]) {
    if (keys[row] == key) total += amounts[row];
  }
  totals[get_global_id(0)] = total;
}
