kernel void start(global const uint* edges, global uint* distances) {
  distances[get_global_id(0)] = edges[get_global_id(0)];
}

// One step of Floyd and Warshall's algorithm: may paths go through node k?
kernel void relax(global uint* distances, uint nodes, uint k) {
  uint to = get_global_id(0);
  uint from = get_global_id(1);

  uint through = distances[from * nodes + k] + distances[k * nodes + to];
  if (through < distances[from * nodes + to]) distances[from * nodes + to] = through;
}
