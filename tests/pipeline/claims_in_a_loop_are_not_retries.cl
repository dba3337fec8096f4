// FLAGS: --isa=avx512 --print-stage=plan
// The loop's gathers count for all of its iterations, though it holds an exchange.
// CHECK: k.item: 1x1x1
kernel void k(global const int* starts, global const int* wishes, global int* owners) {
  const int i = get_global_id(0);
  for (int wish = starts[i]; wish < starts[i + 1]; ++wish) {
    if (owners[wishes[wish]] < 0) atomic_cmpxchg(&owners[wishes[wish]], -1, i);
  }
}
