// FLAGS: --isa=avx512 --print-stage=packet
// CHECK-NOT: {{gather|scatter}}
// CHECK: shufflevector <16 x float>
// CHECK-NOT: {{gather|scatter}}
kernel void k(global float4* points, global const float4* table, global const int* indices) {
  points[get_global_id(0)] *= table[indices[get_global_id(0)]].wzyx;
}
