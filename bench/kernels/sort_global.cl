// One step of a bitonic network over the whole array.
kernel void sort_step(global float* keys, uint size, uint distance) {
  uint pair = get_global_id(0);
  uint low = 2 * pair - (pair & (distance - 1));
  uint high = low + distance;

  float a = keys[low];
  float b = keys[high];
  bool ascending = (low & size) == 0;
  keys[low] = ascending ? min(a, b) : max(a, b);
  keys[high] = ascending ? max(a, b) : min(a, b);
}
