// FLAGS: --isa=avx512 --options=-cl-std=CL3.0 --local=8,1,1 --kernel=k
// FLAGS: --verify-machineinstrs --emit-asm
// CHECK: retq
__attribute__((intel_reqd_sub_group_size(8))) kernel void k(global int* n, global const int* m,
                                                            global uint* out) {
  const size_t id = get_global_id(0);
  const int v = n[id], w = m[id];
  out[id] = sub_group_ballot(v < 0).x;
  n[id] = v < 0 && w > v ? w * 3 : v;
}
