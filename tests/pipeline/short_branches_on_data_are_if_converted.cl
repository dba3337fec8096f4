// FLAGS: --isa=avx512 --kernel=k --local=16,1,1 --print-stage=final
// The loop's body is one block, which counts under a mask.
// CHECK: fcmp olt <16 x float>
// CHECK-NOT: br i1
// CHECK: fcmp oeq <16 x float>
// CHECK-NOT: br i1
// CHECK: [[MORE:%[0-9]+]] = add <16 x i32> [[RANK:%[^,]+]], splat (i32 1)
// CHECK-NEXT: select <16 x i1> {{.*}}, <16 x i32> [[MORE]], <16 x i32> [[RANK]]
kernel void k(global const float* scores, global int* ranks, int count) {
  const int self = get_local_id(0);
  const float score = scores[self];
  int rank = 0;
  for (int other = 0; other < count; ++other) {
    rank += scores[other] < score || (scores[other] == score && other < self);
  }
  ranks[self] = rank;
}
