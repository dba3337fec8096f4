// Gives each point the index of its nearest centre. Points are stored feature by feature.
kernel void assign(global const float* points, global const float* centres, global int* membership,
                   int count, int clusters, int features) {
  int point = get_global_id(0);
  if (point >= count) return;

  int nearest = 0;
  float least = FLT_MAX;
  for (int cluster = 0; cluster < clusters; cluster++) {
    float distance = 0.0f;
    for (int f = 0; f < features; f++) {
      float d = points[f * count + point] - centres[cluster * features + f];
      distance += d * d;
    }
    if (distance < least) {
      least = distance;
      nearest = cluster;
    }
  }
  membership[point] = nearest;
}
