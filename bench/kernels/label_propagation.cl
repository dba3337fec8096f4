// Community detection: a node takes its neighbours' most frequent label, the lowest on a tie.
#define MAX_DEGREE 32

kernel void propagate(global const int* firstEdge, global const int* targets,
                      global const int* labels, global int* next) {
  int node = get_global_id(0);
  int seen[MAX_DEGREE];
  int votes[MAX_DEGREE];
  int distinct = 0;
  int best = labels[node];
  int bestVotes = 0;

  for (int edge = firstEdge[node]; edge < firstEdge[node + 1]; edge++) {
    int label = labels[targets[edge]];
    int slot = 0;
    while (slot < distinct && seen[slot] != label)
      slot++;
    if (slot == distinct) {
      seen[distinct] = label;
      votes[distinct++] = 0;
    }
    int count = ++votes[slot];
    if (count > bestVotes || (count == bestVotes && label < best)) {
      best = label;
      bestVotes = count;
    }
  }
  next[node] = best;
}
