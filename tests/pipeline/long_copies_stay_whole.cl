// FLAGS: --isa=avx512 --print-stage=packet
// CHECK-NOT: {{gather|scatter|x i8>}}
// CHECK: call void @llvm.memcpy{{.*}} i64 1024
kernel void k(global float* data) {
  local float tile[256];
  event_t copied = async_work_group_copy(tile, data + get_group_id(0) * 256, 256, 0);
  wait_group_events(1, &copied);
  data[get_global_id(0)] = tile[get_local_id(0)];
}
