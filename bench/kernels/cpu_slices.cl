// Written for a CPU: each of a few work-items calibrates its own slice and finds its peak.
kernel void calibrate(global const float* raw, global float* out, int n, float gain, float offset,
                      global float* peaks, global int* clipped) {
  int id = get_global_id(0);
  int slice = (n + get_global_size(0) - 1) / get_global_size(0);
  int end = min(n, (id + 1) * slice);
  float peak = 0;
  int count = 0;
  for (int i = id * slice; i < end; i++) {
    float value = raw[i] * gain + offset;
    peak = fmax(peak, fabs(value));
    if (value > 1.0f) {
      value = 1.0f;
      count++;
    }
    out[i] = value;
  }
  peaks[id] = peak;
  clipped[id] = count;
}
