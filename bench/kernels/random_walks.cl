// Personalized PageRank by random walks, which end by chance and count the nodes that they visit.
kernel void clear(global int* visits) {
  visits[get_global_id(0)] = 0;
}

kernel void walk(global const int* firstEdge, global const int* targets, global const int* sources,
                 global const uint* seeds, global int* visits) {
  int node = sources[get_global_id(0)];
  uint state = seeds[get_global_id(0)];
  for (;;) {
    state = state * 1664525u + 1013904223u;
    int degree = firstEdge[node + 1] - firstEdge[node];
    if (degree == 0 || state >> 24 < 26) break;

    node = targets[firstEdge[node] + (state >> 8 & 0xFFFF) % degree];
    atomic_inc(&visits[node]);
  }
}
