// FLAGS: --isa=avx2 --print-stage=item
// Analysing this many would take minutes, so even the short one at the end stays a loop.
// CHECK: icmp {{.*}}, 3
#define TEN(code) code code code code code code code code code code
kernel void k(global float* data, int n) {
  float x = data[get_global_id(0)];
  TEN(TEN(TEN(for (int j = 0; j < n; ++j) x = x * x + data[j];)))
  for (int j = 0; j < 3; ++j)
    x = x * x + 1;
  data[get_global_id(0)] = x;
}
