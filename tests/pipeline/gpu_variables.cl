// FLAGS: --isa=sm_80 --emit-asm

// CHECK-NOT: WARP_SZ
// CHECK: .extern .global .align 8 .u64 [[ONE:.*]][2];
// CHECK: .visible .global .align 8 .u64 [[OTHER:.*]][2] = {[[ONE]],
// CHECK: .visible .global .align 8 .u64 [[ONE]][2] = {[[OTHER]],
// CHECK-NOT: WARP_SZ
typedef struct Node {
  constant struct Node* next;
  long value;
} Node;
extern constant Node second;
constant Node first = {&second, 1}, second = {&first, 2};
constant int WARP_SZ[] = {3, 1, 4, 1, 5};

kernel void k(global int* v) {
  constant Node* node = &first;
  for (int step = 0; step < v[1]; ++step)
    node = node->next;
  v[0] = node->value + WARP_SZ[v[2]];
}
