// A dense layer on 8-bit values: sums in 32 bits, then rescales to 8 bits.
kernel void dense(global const uchar4* activations, global const char4* weights,
                  global const int* bias, global char* out, int depth4, int zeroPoint,
                  int multiplier) {
  int neuron = get_global_id(0);
  int sample = get_global_id(1);
  int sum = bias[neuron];
  for (int k = 0; k < depth4; k++) {
    int4 a = convert_int4(activations[sample * depth4 + k]) - zeroPoint;
    int4 w = convert_int4(weights[neuron * depth4 + k]);
    sum += a.x * w.x + a.y * w.y + a.z * w.z + a.w * w.w;
  }
  out[sample * get_global_size(0) + neuron] = convert_char_sat((sum * multiplier + 32768) >> 16);
}
