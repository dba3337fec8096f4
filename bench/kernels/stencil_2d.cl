kernel void heat(global const float* in, global float* out, int width, int height, float rate) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (x >= width || y >= height) return;

  int i = y * width + x;
  float centre = in[i];
  float west = x > 0 ? in[i - 1] : centre;
  float east = x < width - 1 ? in[i + 1] : centre;
  float north = y > 0 ? in[i - width] : centre;
  float south = y < height - 1 ? in[i + width] : centre;
  out[i] = centre + rate * (west + east + north + south - 4.0f * centre);
}
