kernel void median(global const ushort* in, global ushort* out, int width, int height) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (x >= width || y >= height) return;

  ushort window[9];
  int count = 0;
  for (int row = max(y - 1, 0); row <= min(y + 1, height - 1); row++) {
    for (int column = max(x - 1, 0); column <= min(x + 1, width - 1); column++) {
      window[count++] = in[row * width + column];
    }
  }

  for (int i = 1; i < count; i++) {
    ushort value = window[i];
    int j = i;
    for (; j > 0 && window[j - 1] > value; j--) {
      window[j] = window[j - 1];
    }
    window[j] = value;
  }
  out[y * width + x] = window[count / 2];
}
