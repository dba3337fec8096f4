// One radix-2 pass of Stockham's transform: it joins transforms of length `span` in pairs.
kernel void fft_pass(global const float2* in, global float2* out, int span) {
  int i = get_global_id(0);
  int pairs = get_global_size(0);
  int row = get_global_id(1) * 2 * pairs;
  int k = i & (span - 1);

  float2 a = in[row + i];
  float2 b = in[row + i + pairs];
  float c;
  float s = sincos(-M_PI_F * k / span, &c);
  b = (float2)(b.x * c - b.y * s, b.x * s + b.y * c);

  int j = row + 2 * i - k;
  out[j] = a + b;
  out[j + span] = a - b;
}
