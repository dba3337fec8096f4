// FLAGS: --isa=avx512 --emit-asm
// LLVM would give one masked instruction the wrong truth table.
// CHECK-NOT: vpternlog{{.*}}%k
// CHECK: vpternlogd
// CHECK-NOT: vpternlog{{.*}}%k
kernel void k(global uint* x, global const uint* y) {
  const size_t id = get_global_id(0);
  const uint kept = x[id], other = y[id];
  x[id] = other > kept ? (kept & 0x1234) | (other & ~0x1234) : kept;
}
