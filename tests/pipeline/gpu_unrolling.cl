// FLAGS: --isa=sm_80 --emit-asm

// CHECK-LABEL: .entry heddle$kernel$0
// CHECK-COUNT-4: rsqrt.approx
kernel void sum(global float* out, global const float* in, int n) {
  float total = 0;
  for (int i = 0; i < n; ++i)
    total += rsqrt(in[i]);
  out[get_global_id(0)] = total;
}

// CHECK-LABEL: .entry heddle$kernel$1
// CHECK-NOT: .local
kernel void schedule(global uint* out) {
  uint w[64];
  for (int i = 0; i < 16; ++i)
    w[i] = out[i];
  for (int i = 16; i < 64; ++i)
    w[i] = rotate(w[i - 2] ^ w[i - 7] ^ w[i - 15], 3u) + w[i - 16];
  out[get_global_id(0)] = w[63];
}
