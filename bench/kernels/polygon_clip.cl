// Clips each triangle to a convex window, one edge at a time, and gives the area that is left.
#define MAX_VERTICES 16

kernel void clipped_area(global const float2* triangles, constant float4* planes, int planeCount,
                         global float* areas) {
  int id = get_global_id(0);
  float2 polygon[MAX_VERTICES], kept[MAX_VERTICES];
  int count = 3;
  for (int i = 0; i < 3; i++) {
    polygon[i] = triangles[3 * id + i];
  }

  for (int p = 0; p < planeCount && count > 0; p++) {
    int keptCount = 0;
    for (int i = 0; i < count; i++) {
      float2 a = polygon[i];
      float2 b = polygon[i + 1 == count ? 0 : i + 1];
      float da = dot(a, planes[p].xy) + planes[p].z;
      float db = dot(b, planes[p].xy) + planes[p].z;
      if (da >= 0) kept[keptCount++] = a;
      if ((da >= 0) != (db >= 0)) kept[keptCount++] = mix(a, b, da / (da - db));
    }
    count = keptCount;
    for (int i = 0; i < count; i++) {
      polygon[i] = kept[i];
    }
  }

  float area = 0;
  for (int i = 2; i < count; i++) {
    float2 u = polygon[i - 1] - polygon[0];
    float2 v = polygon[i] - polygon[0];
    area += u.x * v.y - u.y * v.x;
  }
  areas[id] = 0.5f * fabs(area);
}
