// Finds the first polygon that holds each point: a test of its box, then a count of edge crossings.
kernel void locate(global const float2* points, global const float4* boxes,
                   global const int* firstVertex, global const float2* vertices, int polygons,
                   global int* owners) {
  float2 p = points[get_global_id(0)];
  int owner = -1;
  for (int polygon = 0; polygon < polygons && owner < 0; polygon++) {
    float4 box = boxes[polygon];
    if (p.x < box.x || p.y < box.y || p.x > box.z || p.y > box.w) continue;

    bool inside = false;
    float2 a = vertices[firstVertex[polygon + 1] - 1];
    for (int i = firstVertex[polygon]; i < firstVertex[polygon + 1]; i++) {
      float2 b = vertices[i];
      if ((a.y > p.y) != (b.y > p.y)) {
        float side = (b.x - a.x) * (p.y - a.y) - (p.x - a.x) * (b.y - a.y);
        if ((side > 0) == (b.y > a.y)) inside = !inside;
      }
      a = b;
    }
    if (inside) owner = polygon;
  }
  owners[get_global_id(0)] = owner;
}
