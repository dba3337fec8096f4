// A second-order IIR filter. Each work-item runs along the samples of one channel.
kernel void biquad(global const float* in, global float* out, int length, float b0, float b1,
                   float b2, float a1, float a2) {
  int row = get_global_id(0) * length;
  float x1 = 0, x2 = 0, y1 = 0, y2 = 0;
  for (int i = 0; i < length; i++) {
    float x = in[row + i];
    float y = b0 * x + b1 * x1 + b2 * x2 - a1 * y1 - a2 * y2;
    out[row + i] = y;
    x2 = x1;
    x1 = x;
    y2 = y1;
    y1 = y;
  }
}
