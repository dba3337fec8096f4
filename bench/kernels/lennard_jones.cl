// The force on each atom from those on its neighbour list that are within the cut-off.
kernel void forces(global const float4* positions, global const int* neighbours,
                   global float4* forces, int listLength, float cutoffSquared) {
  int atom = get_global_id(0);
  int atoms = get_global_size(0);
  float4 own = positions[atom];

  float4 force = 0.0f;
  for (int j = 0; j < listLength; j++) {
    float4 d = own - positions[neighbours[j * atoms + atom]];
    float r2 = d.x * d.x + d.y * d.y + d.z * d.z;
    if (r2 < cutoffSquared) {
      float inverse2 = 1.0f / r2;
      float inverse6 = inverse2 * inverse2 * inverse2;
      force.xyz += d.xyz * (inverse2 * inverse6 * (48.0f * inverse6 - 24.0f));
    }
  }
  forces[atom] = force;
}
