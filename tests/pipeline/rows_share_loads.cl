// FLAGS: --isa=avx512 --print-stage=plan --kernel=k --global=1024,1024,1 --fix=3=1024
// The lanes follow memory although the row is dimension 0, and a packet spans several rows.
// CHECK: k.item: {{4|8|16}}x{{16|32|64}}x1 along 1
kernel void k(global const float* a, global const float* b, global float* c, int n) {
  const int row = get_global_id(0);
  const int column = get_global_id(1);
  float sum = 0;
  for (int i = 0; i < n; ++i) {
    sum += a[row * n + i] * b[i * n + column];
  }
  c[row * n + column] = sum;
}
