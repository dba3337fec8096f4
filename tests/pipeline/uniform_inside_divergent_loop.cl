// FLAGS: --isa=sse4.2 --print-stage=shapes
// All lanes count alike, but each leaves with its own count.
kernel void k(global int* data, global const int* limits) {
  int count = 0;
  // CHECK: divergent
  // CHECK: %count{{.*}} = phi {{.*}}; uniform
  while (limits[count] < data[get_global_id(0)]) {
    ++count;
  }
  // CHECK: lcssa{{.*}} = phi {{.*}}; varying
  data[get_global_id(0)] = count;
}
