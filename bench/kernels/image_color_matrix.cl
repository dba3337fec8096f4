constant sampler_t nearest =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel void transform(read_only image2d_t in, write_only image2d_t out, constant float* matrix,
                      int width, int height) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (x >= width || y >= height) return;

  float4 pixel = read_imagef(in, nearest, (int2)(x, y));
  pixel.xyz = (float3)(dot(vload3(0, matrix), pixel.xyz), dot(vload3(1, matrix), pixel.xyz),
                       dot(vload3(2, matrix), pixel.xyz));
  write_imagef(out, (int2)(x, y), fmax(pixel, 0.0f));
}
