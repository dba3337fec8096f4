kernel void convolve(global const uchar* in, global uchar* out, constant float* weights, int radius,
                     int width, int height) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (x >= width || y >= height) return;

  float sum = 0.0f;
  int tap = 0;
  for (int dy = -radius; dy <= radius; dy++) {
    for (int dx = -radius; dx <= radius; dx++) {
      int sx = clamp(x + dx, 0, width - 1);
      int sy = clamp(y + dy, 0, height - 1);
      sum += weights[tap++] * in[sy * width + sx];
    }
  }
  out[y * width + x] = convert_uchar_sat_rte(sum);
}
