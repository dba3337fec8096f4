// FLAGS: --isa=avx512 --print-stage=regions
// The group keeps `scale` once, the packet keeps `own`, and the address is computed again.
// CHECK: define internal { i32, float }
// CHECK: store <16 x float> {{.*}}, ptr %{{[0-9]+}}
// CHECK-NOT: store
// CHECK: define internal { i32 }
kernel void k(global float* data, global float* scales, local float* tile) {
  const float scale = scales[get_group_id(0)];
  const float own = data[get_global_id(0)];
  tile[get_local_id(0)] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  data[get_global_id(0)] = (own + tile[0]) * scale;
}
