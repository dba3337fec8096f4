// FLAGS: --isa=avx512 --kernel=k --global=1048576,1,1 --print-stage=plan
// No address depends on a gather, but the next gather's mask does.
// CHECK: k.item: {{.*}} in {{4|8}} of 16
kernel void k(global const uint* table, global const uint* keys, global uint* slots, uint mask) {
  uint slot = keys[get_global_id(0)] * 2654435761u;
  while (table[slot & mask] != 0) {
    ++slot;
  }
  slots[get_global_id(0)] = slot;
}
