// FLAGS: --isa=avx2 --print-stage=item
// CHECK-LABEL: @sparse.item
// CHECK-NOT: llvm.fma
// CHECK: fadd float
kernel void sparse(global float* out, global const int* column, global const float* x, int n) {
  float sum = 0;
  for (int i = 0; i < n; ++i)
    sum += x[i] * x[column[get_global_id(0) + i]];
  out[get_global_id(0)] = sum;
}

// CHECK-LABEL: @dense.item
// CHECK: llvm.fma
kernel void dense(global float* out, global const float* x, int n) {
  float sum = 0;
  for (int i = 0; i < n; ++i)
    sum += x[i] * x[get_global_id(0) + i];
  out[get_global_id(0)] = sum;
}
