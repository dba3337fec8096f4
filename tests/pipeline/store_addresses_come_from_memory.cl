// FLAGS: --isa=avx512 --print-stage=final --kernel=k --local=64,1,1 --global=4096,1,1
// The vector is stored in halves, which can be forwarded to narrow loads.
// CHECK-COUNT-2: store volatile <8 x i32>
// CHECK-NOT: extractelement
// CHECK: ret void
kernel void k(global const uchar* keys, global uint* totals) {
  local uint counts[256];
  counts[get_local_id(0)] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_inc(&counts[keys[get_global_id(0)]]);
  barrier(CLK_LOCAL_MEM_FENCE);
  totals[get_global_id(0)] = counts[get_local_id(0)];
}
