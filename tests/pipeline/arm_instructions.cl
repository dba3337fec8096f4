// FLAGS: --isa=sve256 --options=-cl-std=CL3.0 --emit-asm

// CHECK: sdot z
kernel void products(global int* v, global const uint* a, global const uint* b) {
  const size_t i = get_global_id(0);
  v[i] = dot_4x8packed_ss_int(a[i], b[i]);
}

// CHECK: fmul {{.*h}}
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void halves(global half2* v) {
  v[get_global_id(0)] *= v[get_global_id(0) + 64];
}

// A flag without a fence still publishes the data.
// CHECK: dmb ish
kernel void publish(global int* data, volatile global int* flag) {
  *data = 1;
  *flag = 1;
}
