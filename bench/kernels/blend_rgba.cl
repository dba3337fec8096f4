kernel void blend(global const uchar4* front, global const uchar4* back, global uchar4* out,
                  int width) {
  int i = get_global_id(1) * width + get_global_id(0);
  float4 over = convert_float4(front[i]);
  float4 under = convert_float4(back[i]);

  float4 result = mix(under, over, over.w / 255.0f);
  result.w = 255.0f;
  out[i] = convert_uchar4_sat(result + 0.5f);
}
