// FLAGS: --isa=avx512 --print-stage=plan
// CHECK: k.item: 1x1x1
kernel void k(global const int* starts, global const int* links, global const int* weights,
              global int* sums) {
  int sum = 0;
  for (int i = starts[get_global_id(0)]; i < starts[get_global_id(0) + 1]; ++i) {
    sum += weights[links[i]];
  }
  sums[get_global_id(0)] = sum;
}
