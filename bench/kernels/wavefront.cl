// Global alignment of two sequences by a group, one anti-diagonal of the table at a time.
#define LENGTH 64
#define GAP 2

kernel void align(global const uchar* first, global const uchar* second, global int* scores) {
  local int table[LENGTH + 1][LENGTH + 1];
  local uchar across[LENGTH];
  int id = get_local_id(0);
  uchar letter = first[get_global_id(0)];
  across[id] = second[get_global_id(0)];
  table[0][id + 1] = table[id + 1][0] = -GAP * (id + 1);
  if (id == 0) table[0][0] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int diagonal = 0; diagonal < 2 * LENGTH - 1; diagonal++) {
    int col = diagonal - id;
    if (col >= 0 && col < LENGTH) {
      int paired = table[id][col] + (letter == across[col] ? 3 : -1);
      table[id + 1][col + 1] = max(paired, max(table[id][col + 1], table[id + 1][col]) - GAP);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  scores[get_global_id(0)] = table[id + 1][LENGTH];
}
