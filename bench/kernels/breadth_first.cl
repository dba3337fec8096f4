kernel void start(global int* levels, int nodes) {
  int node = get_global_id(0);
  if (node < nodes) levels[node] = node == 0 ? 0 : -1;
}

// The nodes of one level claim their unvisited neighbours for the next.
kernel void expand(global const int* firstEdge, global const int* targets, global int* levels,
                   int nodes, int level) {
  int node = get_global_id(0);
  if (node >= nodes || levels[node] != level) return;

  for (int edge = firstEdge[node]; edge < firstEdge[node + 1]; edge++) {
    int target = targets[edge];
    if (levels[target] < 0) atomic_cmpxchg(&levels[target], -1, level + 1);
  }
}
