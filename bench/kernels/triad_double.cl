#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel void triad(global double* a, global const double* b, global const double* c, double scalar) {
  const size_t i = get_global_id(0);
  a[i] = b[i] + scalar * c[i];
}
