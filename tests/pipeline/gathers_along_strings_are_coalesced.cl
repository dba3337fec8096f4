// FLAGS: --isa=avx512 --kernel=k --local=64 --global=4096 --disjoint --print-stage=final
// CHECK-COUNT-16: load <4 x i32>
kernel void k(global const uchar* text, global const uint* starts, global uint* hashes) {
  const size_t id = get_global_id(0);
  uint hash = 0;
  for (global const uchar* letter = text + starts[id]; *letter != 0; ++letter) {
    hash = (hash ^ *letter) * 16777619;
  }
  hashes[id] = hash;
}
