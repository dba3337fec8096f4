// FLAGS: --isa=avx512 --print-stage=item
// Each of these loops makes progress whatever the other work-items do.
// CHECK: @tickets.item
// CHECK-NOT: __heddle_yield
kernel void tickets(global int* next, global float* values, int count) {
  for (int i = atomic_inc(next); i < count; i = atomic_inc(next))
    values[i] = sqrt(values[i]);
}

kernel void chunks(global int* next, global float* values, int count, int chunk) {
  int first;
  while ((first = atomic_add(next, chunk)) < count) {
    for (int i = first; i < first + chunk; ++i)
      values[i] = sqrt(values[i]);
  }
}

kernel void countdown(global int* left, global uint* seeds) {
  uint seed = seeds[get_global_id(0)];
  while (atomic_dec(left) > 0)
    seed = seed * 1664525 + 1;
  seeds[get_global_id(0)] = seed;
}

kernel void climb(global int* visits, global const int* parents) {
  for (int node = get_global_id(0); atomic_inc(&visits[node]) != 0;)
    node = parents[node];
}

kernel void probe(global int* table, int size) {
  for (int slot = 0; slot < size; ++slot) {
    if (atomic_cmpxchg(&table[slot], 0, (int)get_global_id(0) + 1) == 0) break;
  }
}
