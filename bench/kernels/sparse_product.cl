// Sizes the rows of a sparse matrix's square: a group counts a row's columns in a local hash set.
#define SLOTS 1024

kernel void count_columns(global const int* rowStart, global const int* columns,
                          global int* rowSizes) {
  local int keys[SLOTS];
  local int size;
  int row = get_group_id(0);
  int id = get_local_id(0);
  for (int i = id; i < SLOTS; i += get_local_size(0)) {
    keys[i] = -1;
  }
  if (id == 0) size = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int i = rowStart[row] + id; i < rowStart[row + 1]; i += get_local_size(0)) {
    int middle = columns[i];
    for (int j = rowStart[middle]; j < rowStart[middle + 1]; j++) {
      int key = columns[j];
      int slot = key * 107 % SLOTS;
      for (;;) {
        int old = atomic_cmpxchg(&keys[slot], -1, key);
        if (old == -1) atomic_inc(&size);
        if (old == -1 || old == key) break;
        slot = (slot + 1) % SLOTS;
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  if (id == 0) rowSizes[row] = size;
}
