kernel void add(global const float4* a, global const float4* b, global float4* sum, uint n) {
  uint i = get_global_id(0);
  if (i >= n) return;
  sum[i] = a[i] + b[i];
}
