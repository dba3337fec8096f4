// Vectors would gather from and scatter to as many rows as they have lanes.
// FLAGS: --isa=avx2 --print-stage=plan
// CHECK: k.item: 1x1x1
kernel void k(global int* counts, global const int* keys, int length) {
  const int id = get_global_id(0);
  for (int i = id * length; i < (id + 1) * length; ++i)
    ++counts[id * 1024 + (keys[i] >> 13)];
}
