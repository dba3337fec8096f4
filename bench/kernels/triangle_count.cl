// Counts the neighbours that each node shares with its neighbours, by merging sorted lists.
kernel void count_triangles(global const int* firstEdge, global const int* targets,
                            global int* triangles) {
  int node = get_global_id(0);
  int begin = firstEdge[node];
  int end = firstEdge[node + 1];
  int count = 0;
  for (int edge = begin; edge < end; edge++) {
    int other = targets[edge];
    int i = begin;
    int j = firstEdge[other];
    while (i < end && j < firstEdge[other + 1]) {
      int a = targets[i];
      int b = targets[j];
      if (a == b) count++;
      if (a <= b) i++;
      if (b <= a) j++;
    }
  }
  triangles[node] = count;
}
