// A body is a position with its mass in w.
kernel void accelerate(global const float4* bodies, global float4* accelerations,
                       local float4* tile, int n, float softening) {
  int lid = get_local_id(0);
  int size = get_local_size(0);
  float4 self = bodies[get_global_id(0)];

  float4 sum = 0.0f;
  for (int first = 0; first < n; first += size) {
    tile[lid] = bodies[first + lid];
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int j = 0; j < size; j++) {
      float4 other = tile[j];
      float3 d = other.xyz - self.xyz;
      float inverse = rsqrt(dot(d, d) + softening);
      sum.xyz += d * (other.w * inverse * inverse * inverse);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  accelerations[get_global_id(0)] = sum;
}
