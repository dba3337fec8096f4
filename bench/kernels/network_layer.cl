// A 3 x 3 convolution layer with padding, bias and ReLU. Each work-item computes one output.
kernel void convolve(global const float* in, global const float* weights, global const float* bias,
                     global float* out, int channels, int side, int total) {
  int index = get_global_id(0);
  if (index >= total) return;
  int x = index % side;
  int y = index / side % side;
  int filter = index / side / side;

  float sum = bias[filter];
  for (int c = 0; c < channels; c++) {
    for (int ky = 0; ky < 3; ky++) {
      for (int kx = 0; kx < 3; kx++) {
        int ix = x + kx - 1, iy = y + ky - 1;
        if (ix >= 0 && ix < side && iy >= 0 && iy < side) {
          sum += in[(c * side + iy) * side + ix] *
                 weights[((filter * channels + c) * 3 + ky) * 3 + kx];
        }
      }
    }
  }
  out[index] = fmax(sum, 0.0f);
}
