// One pass of jump flooding: a pixel takes the nearest site known to the nine pixels a jump away.
kernel void flood(global const int* in, global int* out, global const int2* sites, int side,
                  int jump) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  int best = -1;
  int bestDistance = INT_MAX;
  for (int dy = -1; dy <= 1; dy++) {
    for (int dx = -1; dx <= 1; dx++) {
      int nx = x + dx * jump;
      int ny = y + dy * jump;
      if (nx < 0 || ny < 0 || nx >= side || ny >= side) continue;

      int site = in[ny * side + nx];
      if (site < 0) continue;

      int2 d = sites[site] - (int2)(x, y);
      int squared = d.x * d.x + d.y * d.y;
      if (squared < bestDistance) {
        bestDistance = squared;
        best = site;
      }
    }
  }
  out[y * side + x] = best;
}
