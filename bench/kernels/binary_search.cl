kernel void lower_bound(global const int* sorted, int size, global const int* keys,
                        global int* positions, int count) {
  int i = get_global_id(0);
  if (i >= count) return;

  int key = keys[i];
  int low = 0, high = size;
  while (low < high) {
    int middle = low + (high - low) / 2;
    if (sorted[middle] < key) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  positions[i] = low;
}
