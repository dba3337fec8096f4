// FLAGS: --isa=avx512 --print-stage=packet
// CHECK-NOT: {{alloca|gather|scatter}}
// CHECK: store <16 x i32>
// CHECK-NOT: {{alloca|gather|scatter}}
kernel void k(global int* data, int count, int chosen) {
  int history[100];
  for (int i = 0; i < count; ++i) {
    history[i] = data[get_global_id(0)] >> i;
  }
  data[get_global_id(0)] = history[chosen];
}
