// Each work-item counts by backtracking the ways to finish a board whose first rows have queens.
#define MAX_SIZE 16

kernel void complete(global const uint4* boards, int count, int size, global int* solutions) {
  int id = get_global_id(0);
  if (id >= count) return;

  uint full = (1u << size) - 1;
  uint columns[MAX_SIZE], left[MAX_SIZE], right[MAX_SIZE], untried[MAX_SIZE];
  columns[0] = boards[id].x;
  left[0] = boards[id].y;
  right[0] = boards[id].z;
  untried[0] = full & ~(columns[0] | left[0] | right[0]);

  int found = 0;
  int depth = 0;
  while (depth >= 0) {
    if (untried[depth] == 0) {
      depth--;
      continue;
    }
    uint queen = untried[depth] & -untried[depth];
    untried[depth] ^= queen;
    if ((columns[depth] | queen) == full) {
      found++;
      continue;
    }
    columns[depth + 1] = columns[depth] | queen;
    left[depth + 1] = (left[depth] | queen) << 1;
    right[depth + 1] = (right[depth] | queen) >> 1;
    depth++;
    untried[depth] = full & ~(columns[depth] | left[depth] | right[depth]);
  }
  solutions[id] = found;
}
