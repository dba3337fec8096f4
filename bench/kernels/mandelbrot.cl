// Points near the border are chaotic, so a result can be checked only if rounding is fixed.
#pragma OPENCL FP_CONTRACT OFF

kernel void mandelbrot(global int* counts, int width, float step, int limit) {
  int px = get_global_id(0);
  int py = get_global_id(1);
  float re = px * step - 2.0f;
  float im = py * step - 1.25f;

  float x = 0.0f, y = 0.0f;
  int count = 0;
  while (x * x + y * y <= 4.0f && count < limit) {
    float next = x * x - y * y + re;
    y = 2.0f * x * y + im;
    x = next;
    count++;
  }
  counts[py * width + px] = count;
}
