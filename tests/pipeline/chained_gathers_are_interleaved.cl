// FLAGS: --isa=avx512 --kernel=k --global=1048576,1,1 --print-stage=plan
// Each gather waits for the one before it, so only other vectors can fill that time.
// CHECK: k.item: {{.*}} in {{4|8}} of 16
kernel void k(global const int* parents, global int* roots) {
  int node = get_global_id(0);
  while (node > 100) {
    node = parents[node];
  }
  roots[get_global_id(0)] = node;
}
