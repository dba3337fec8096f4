constant sampler_t trilinear =
    CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

// The mean density along a slanted ray through the volume.
kernel void project(read_only image3d_t volume, global float* out, int steps, float slant) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  float u = (x + 0.5f) / get_global_size(0);
  float v = (y + 0.5f) / get_global_size(1);

  float sum = 0.0f;
  for (int step = 0; step < steps; step++) {
    float w = (step + 0.5f) / steps;
    sum += read_imagef(volume, trilinear, (float4)(u + slant * w, v - slant * w, w, 0.0f)).x;
  }
  out[y * get_global_size(0) + x] = sum / steps;
}
