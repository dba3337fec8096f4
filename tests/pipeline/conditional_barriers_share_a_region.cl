// FLAGS: --isa=sse4.2 --print-stage=regions
// A region for each would repeat all the code after it.
// CHECK: define
// CHECK-NOT: define
#define ROUND                             \
  tile[get_local_id(0)] += tile[*rounds]; \
  if (*rounds++ > 0) barrier(CLK_LOCAL_MEM_FENCE);
#define FOUR(x) x x x x

kernel void k(local int* tile, global const int* rounds) {
  FOUR(FOUR(ROUND ROUND ROUND))
}
