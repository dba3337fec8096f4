// FLAGS: --isa=sm_80 --emit-asm

// CHECK-LABEL: .entry heddle$kernel$0
// CHECK: ld.global
// CHECK-NOT: bra
// CHECK: div.full
// CHECK-NOT: bra
// CHECK: ld.global
kernel void near(global float* out, global const float* in, float limit) {
  float total = 0;
  for (int i = 0; i < 4096; ++i) {
    const float distance = in[i + get_global_id(0)];
    if (distance < limit) total += (distance * limit + 1) / (distance * distance + total);
  }
  out[get_global_id(0)] = total;
}

// A load may fault, and so keeps its branch.
// CHECK-LABEL: .entry heddle$kernel$1
// CHECK: ld.global
// CHECK: bra
// CHECK: ld.global
kernel void guarded(global float* out, global const int* indices) {
  float total = 0;
  _Pragma("unroll 1") for (int i = 0; i < 4096; ++i) {
    const int index = indices[i];
    if (index >= 0) total += out[index];
  }
  out[get_global_id(0)] = total;
}
