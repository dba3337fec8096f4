// The density of a particle fluid, summed over the 27 cells around each particle. They come sorted.
kernel void density(global const float4* particles, int count, global const int* cellStart,
                    int side, global float* densities) {
  int id = get_global_id(0);
  if (id >= count) return;

  float3 p = particles[id].xyz;
  int3 home = convert_int3(p);
  float sum = 0;
  for (int z = home.z - 1; z <= home.z + 1; z++) {
    for (int y = home.y - 1; y <= home.y + 1; y++) {
      for (int x = home.x - 1; x <= home.x + 1; x++) {
        if (x < 0 || y < 0 || z < 0 || x >= side || y >= side || z >= side) continue;

        int cell = (z * side + y) * side + x;
        for (int j = cellStart[cell]; j < cellStart[cell + 1]; j++) {
          float4 other = particles[j];
          float3 d = other.xyz - p;
          float w = 1 - dot(d, d);
          if (w > 0) sum += other.w * w * w * w;
        }
      }
    }
  }
  densities[id] = sum;
}
